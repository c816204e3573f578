"""The paper's protocol: a tenth held out, ten folds on the rest, and all of that repeated."""

from typing import Any

import numpy as np

from lidc_cad.evaluation.cross_validation import cross_validate
from lidc_cad.evaluation.splits import (
    ALWAYS_TRAINING,
    VALIDATION,
    check_enough,
    is_locked,
    patient_folds,
)
from lidc_cad.evaluation.training_set import TrainingSet
from lidc_cad.models.stratified import count_of, line_up, without_share
from lidc_cad.settings.experiment import Experiment

# The audit runs the protocol again with each of these switched, and with these leaves.
AUDITED_SETTINGS, _LEAF_SIZES = ("split", "mask"), (5, 10, 15, 20, 30, 50, 80)


def splits(data: TrainingSet, experiment: Experiment, seed: int) -> list[np.ndarray]:
    """Return each nodule's fold in every repeat."""
    return [split(data, experiment, seed, repeat) for repeat in range(1, experiment.repeats + 1)]


def split(data: TrainingSet, experiment: Experiment, seed: int, repeat: int) -> np.ndarray:
    """Return each nodule a fold from 1 up, `VALIDATION` or `ALWAYS_TRAINING`.

    The paper splits by nodule, so that a patient can be on both sides. The default is by patient.
    """
    ids, folds = data.nodules.ids, np.full(len(data.scored), ALWAYS_TRAINING)
    share = 0.0 if experiment.has_fixed_validation else float(experiment.validation)
    folds[data.held_out] = VALIDATION
    if experiment.validation == "locked":
        folds[ids["patient_id"].map(is_locked).to_numpy(bool)] = VALIDATION
    rest = data.scored & (folds != VALIDATION)
    units = ids[f"{experiment.split}_id"].to_numpy(str)[rest]
    if experiment.split == "patient":
        folds[rest] = patient_folds(units, share, experiment.folds, seed, repeat)
    else:
        strata = np.column_stack([data.n_readers, data.nodules.shares.max(axis=1).round(6)])
        rng = np.random.default_rng([seed, repeat])
        folds[rest] = stratified_folds(units, strata[rest], share, experiment.folds, rng)
    return folds


def stratified_folds(
    nodules: np.ndarray, strata: np.ndarray, validation: float, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Return each nodule a fold from 1 to `folds`, or `VALIDATION`.

    Nodules are lined up by the columns of `strata`, then dealt out, so every part gets its share
    of every kind, however rare.
    """
    place_of_row, line = line_up(nodules, strata, rng)
    check_enough(len(line), "nodules", folds + count_of(validation, len(line)), folds, validation)
    rest = without_share(line, validation, rng)
    rounds = np.tile(np.arange(1, folds + 1), (-(-len(rest) // folds), 1))
    assigned = np.full(len(line), VALIDATION)
    assigned[rest] = rng.permuted(rounds, axis=1).ravel()[: len(rest)]
    return assigned[place_of_row]


def leaf_size_scores(
    data: TrainingSet, experiment: Experiment, folds: np.ndarray, seed: int
) -> list[dict[str, Any]]:
    """Score the belief tree at each leaf size, out of fold and on its own training data."""
    tree = next(model for model in experiment.models if model.name == "bdt")
    trees = [
        tree.model_copy(update={"name": str(size), "min_samples_leaf": size, "tune": {}})
        for size in _LEAF_SIZES
    ]
    only_those = experiment.model_copy(
        update={"models": [experiment.models[0], *trees], "sharpen": None, "reports": []}
    )
    rows = cross_validate(data, only_those, [folds], seed)[0].table.query("model != 'prior'")
    means = rows.groupby(["model", "subset"], observed=True)[["aucdt", "accuracy"]].mean()
    return (
        means.reset_index(names=["leaf", "subset"])
        .astype({"leaf": str})
        .astype({"leaf": int})
        .to_dict("records")
    )
