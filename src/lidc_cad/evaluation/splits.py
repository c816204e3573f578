"""The stratified hold-out and folds."""

import hashlib

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError

VALIDATION = 0  # the fold number of the held-out share
ALWAYS_TRAINING = -1


def patient_hash(patient_id: str) -> int:
    return int(hashlib.sha256(patient_id.encode()).hexdigest(), 16)


def is_locked(patient_id: str) -> bool:
    """Mark a fixed fifth of all patients, to be left alone while models are compared."""
    return patient_hash(patient_id) % 5 == 0


def assign_folds(
    units: np.ndarray, strata: np.ndarray, validation: float, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Give each row a fold from 1 to `folds`, or `VALIDATION`.

    Rows with the same value in `units` stay together. Units are lined up by their number of rows
    and their mean of each column of `strata`, then dealt out, so every part gets its share of
    every kind, however rare.
    """
    _, unit_of_row, sizes = np.unique(units, return_inverse=True, return_counts=True)
    means = pd.DataFrame(strata).groupby(unit_of_row).mean().to_numpy()
    line = np.lexsort([rng.random(len(sizes)), *means.T[::-1], sizes])

    held_out = max(round(validation * len(line)), 1) if validation else 0
    if len(line) - held_out < folds:
        raise InputError(
            f"{folds} folds and a validation share of {validation:g} need at least "
            f"{folds + held_out} patients (or nodules, if split by nodule), but the cohort has "
            f"{len(line)}. Widen the cohort, or lower `folds`."
        )
    # One from each of `held_out` equal stretches of the line.
    edges = np.linspace(0, len(line), held_out + 1).round().astype(int)
    rest = np.delete(line, rng.integers(edges[:-1], edges[1:]))
    rounds = np.tile(np.arange(1, folds + 1), (-(-len(rest) // folds), 1))
    fold_of_unit = np.full(len(line), VALIDATION)
    fold_of_unit[rest] = rng.permuted(rounds, axis=1).ravel()[: len(rest)]
    return fold_of_unit[unit_of_row]
