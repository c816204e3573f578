"""Folds that keep each patient on one side, and are the same in every cohort."""

import hashlib
from collections.abc import Iterable

import numpy as np

from lidc_cad.errors import InputError

VALIDATION = 0  # the fold number of the held-out share
ALWAYS_TRAINING = -1


def patient_hash(patient_id: str) -> int:
    return int(hashlib.sha256(patient_id.encode()).hexdigest(), 16)


def is_locked(patient_id: str) -> bool:
    """Mark a fixed fifth of all patients, to be left alone while models are compared."""
    return patient_hash(patient_id) % 5 == 0


def patient_folds(
    patients: np.ndarray, validation: float, folds: int, seed: int, repeat: int
) -> np.ndarray:
    """Return each row its patient's fold, from 1 to `folds`, or `VALIDATION`.

    The fold is drawn from a hash of the patient's id, so it is the same in every cohort, and a
    model can be pretrained on one cohort and tuned on another. The one exception is a fold that
    would be empty: it takes a patient from the fullest.
    """
    ids, patient_of_row = np.unique(patients, return_inverse=True)
    check_enough(len(ids), "patients", folds + bool(validation), folds, validation)
    drawn = hashed_folds(ids, validation, folds, seed, repeat)
    for empty in np.setdiff1d(np.arange(VALIDATION if validation else 1, folds + 1), drawn):
        in_fullest = np.flatnonzero(drawn == np.bincount(drawn).argmax())
        drawn[min(in_fullest, key=lambda at: patient_hash(f"{seed}/{repeat}/{ids[at]}"))] = empty
    return drawn[patient_of_row]


def hashed_folds(
    patients: Iterable[str], validation: float, folds: int, seed: int, repeat: int
) -> np.ndarray:
    """Return each patient's fold as drawn, even if that leaves some folds empty."""
    hashes = (patient_hash(f"{seed}/{repeat}/{each}") for each in patients)
    return np.array(
        [VALIDATION if each / 2**256 < validation else 1 + each % folds for each in hashes], int
    )


def check_enough(found: int, units: str, needed: int, folds: int, validation: float) -> None:
    if found < needed:
        raise InputError(
            f"{folds} folds and a validation share of {validation:g} need at least {needed} "
            f"{units}, but the cohort has {found}. Widen the cohort, or lower `folds`."
        )
