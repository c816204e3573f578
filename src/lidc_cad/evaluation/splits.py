"""The hold-out and the folds: fixed for each patient, or stratified by nodule as in the paper."""

import hashlib

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.models.dealing import count_of, line_up, without_share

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
    """Give each row its patient's fold, from 1 to `folds`, or `VALIDATION`.

    The fold is drawn from a hash of the patient's id, so it is the same in every cohort, and a
    model can be pretrained on one cohort and tuned on another. The one exception is a fold that
    would be empty: it takes a patient from the fullest.
    """
    ids, patient_of_row = np.unique(patients, return_inverse=True)
    _check_enough(len(ids), "patients", folds + bool(validation), folds, validation)
    hashes = [patient_hash(f"{seed}/{repeat}/{each}") for each in ids]
    drawn = np.array(
        [VALIDATION if each / 2**256 < validation else 1 + each % folds for each in hashes]
    )
    for empty in np.setdiff1d(np.arange(VALIDATION if validation else 1, folds + 1), drawn):
        in_fullest = np.flatnonzero(drawn == np.bincount(drawn).argmax())
        drawn[min(in_fullest, key=hashes.__getitem__)] = empty
    return drawn[patient_of_row]


def stratified_folds(
    nodules: np.ndarray, strata: np.ndarray, validation: float, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Give each nodule a fold from 1 to `folds`, or `VALIDATION`.

    Nodules are lined up by the columns of `strata`, then dealt out, so every part gets its share
    of every kind, however rare.
    """
    place_of_row, line = line_up(nodules, strata, rng)
    _check_enough(len(line), "nodules", folds + count_of(validation, len(line)), folds, validation)
    rest = without_share(line, validation, rng)
    rounds = np.tile(np.arange(1, folds + 1), (-(-len(rest) // folds), 1))
    dealt = np.full(len(line), VALIDATION)
    dealt[rest] = rng.permuted(rounds, axis=1).ravel()[: len(rest)]
    return dealt[place_of_row]


def _check_enough(found: int, units: str, needed: int, folds: int, validation: float) -> None:
    if found < needed:
        raise InputError(
            f"{folds} folds and a validation share of {validation:g} need at least {needed} "
            f"{units}, but the cohort has {found}. Widen the cohort, or lower `folds`."
        )
