"""Fitting every model on every fold, and predicting the cases that it did not see."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from lidc_cad.core.predictions import Predictions
from lidc_cad.evaluation import conformal
from lidc_cad.evaluation.fitting import Fitted, Trial, cases_of, fit, out_of_fold
from lidc_cad.evaluation.metrics import scored
from lidc_cad.evaluation.splits import VALIDATION
from lidc_cad.evaluation.training_set import TrainingSet
from lidc_cad.models.tree import Tree
from lidc_cad.runtime.processes import in_processes
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.models import Model

_CONFORMAL_FOLDS = 5


class FoldModel(NamedTuple):
    """What is kept of a model that was fitted without one fold."""

    columns: list[int]  # the features that it used
    tree: Tree | None
    trials: tuple[Trial, ...]

    @classmethod
    def of(cls, fitted: Fitted, with_tree: bool) -> Self:
        return cls(fitted.columns, fitted.tree() if with_tree else None, fitted.trials)


class _Fold(NamedTuple):
    rows: np.ndarray  # the cases predicted
    shares: np.ndarray
    is_seen: np.ndarray  # whether each was a training case
    threshold: float  # of the conformal sets; NaN unless they were asked for
    model: FoldModel | None


def cross_validate(
    data: TrainingSet,
    experiment: Experiment,
    splits: Sequence[np.ndarray],
    seed: int,
    threads: int = 1,
    cv_only: bool = False,
) -> tuple[Predictions, dict[str, dict[int, FoldModel]]]:
    """Return every prediction with its scores, and the first repeat's models by name and fold.

    `splits` has each nodule's fold in each repeat. In the result, `subset` is `cv` for out-of-fold
    predictions. Unless `cv_only`, a model is also fitted on all folds: `validation` marks its
    predictions of the held-out share, and `training` those of its own training data.
    """
    numbers = [*range(1, experiment.folds + 1), *[VALIDATION] * (not cv_only)]
    runs = [(repeat, model) for repeat in range(1, len(splits) + 1) for model in experiment.models]
    has_sets = "uncertainty" in experiment.reports and not cv_only
    coverage = {experiment.lead_model.name: experiment.coverage} if has_sets else {}
    tasks = [
        partial(
            _fold,
            model,
            data,
            splits[repeat - 1],
            fold,
            seed + repeat,
            coverage.get(model.name),
            keep=repeat == 1 and not cv_only,
        )
        for repeat, model in runs
        for fold in numbers
    ]
    fitted = iter(in_processes(tasks, threads, "fitting"))

    blocks: list[tuple[str, dict[str, np.ndarray]]] = []
    kept = {}
    for repeat, model in runs:
        folds = list(islice(fitted, len(numbers)))
        if repeat == 1:
            kept[model.name] = {n: f.model for n, f in zip(numbers, folds, strict=True) if f.model}
        blocks += _blocks(
            model, experiment, _columns(model, data, folds, splits[repeat - 1], repeat)
        )
    return _predictions(data, blocks), kept


def predict_external(
    data: TrainingSet, experiment: Experiment, shares: Mapping[str, np.ndarray]
) -> Predictions:
    """Score each model's `shares` for all the cases of an external data set."""
    blocks: list[tuple[str, dict[str, np.ndarray]]] = []
    folds = np.full(len(data.scored), VALIDATION)
    for model in experiment.models:
        own = shares[model.name]
        fold = _Fold(np.arange(len(own)), own, np.zeros(len(own), bool), np.nan, None)
        blocks += _blocks(model, experiment, _columns(model, data, [fold], folds, repeat=1))
    predictions = _predictions(data, blocks)
    return replace(predictions, table=predictions.table.assign(subset="external"))


def _blocks(
    model: Model, experiment: Experiment, columns: dict[str, np.ndarray]
) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    yield model.name, columns
    if experiment.sharpen and model == experiment.lead_model:
        yield str(experiment.sharpened_name), _sharpened(columns, experiment.sharpen)


def _fold(
    model: Model,
    data: TrainingSet,
    folds: np.ndarray,
    fold: int,
    seed: int,
    coverage: float | None,
    keep: bool,
) -> _Fold:
    cases, training = cases_of(model, data), (folds != VALIDATION) & (folds != fold)
    fitted, threshold = fit(model, data, training, seed), np.nan
    if coverage:
        inner = _out_of_fold(fitted, model, data, training, seed)
        alike = data.scored[training]  # other patients' readers may agree more, or less
        truth = cases.shares[training][alike]
        threshold = float(conformal.thresholds(truth, inner[alike], coverage))

    wanted = [~training, training] if fold == VALIDATION else [folds == fold]
    parts = [np.flatnonzero((nodules & data.scored)[cases.nodule]) for nodules in wanted]
    rows, shares = np.concatenate(parts), [fitted.predict(cases.X[p]) for p in parts if len(p)]
    kept = FoldModel.of(fitted, model.is_tree) if keep else None
    return _Fold(rows, np.vstack(shares), training[cases.nodule[rows]], threshold, kept)


def _out_of_fold(
    fitted: Fitted, model: Model, data: TrainingSet, training: np.ndarray, seed: int
) -> np.ndarray:
    """Predict the training nodules from each other, by patient. A stack has done so already."""
    if hasattr(fitted.estimator, "out_of_fold_") and fitted.meanings is None:
        return fitted.estimator.out_of_fold_
    return out_of_fold(model, data, training, seed, _CONFORMAL_FOLDS)


def _columns(
    model: Model, data: TrainingSet, folds: list[_Fold], split: np.ndarray, repeat: int
) -> dict[str, np.ndarray]:
    """Join one repeat's folds. `case` counts the nodules first, and then the annotations."""
    cases, rows = cases_of(model, data), np.concatenate([fold.rows for fold in folds])
    return {
        "case": rows if cases is data.nodules else rows + len(data.nodules.X),
        "repeat": np.full(len(rows), repeat),
        "fold": split[cases.nodule[rows]],
        "is_seen": np.concatenate([fold.is_seen for fold in folds]),
        "conformal_threshold": np.concatenate([np.full(len(f.rows), f.threshold) for f in folds]),
        "shares": np.vstack([fold.shares for fold in folds]),
    }


def _sharpened(columns: dict[str, np.ndarray], power: float) -> dict[str, np.ndarray]:
    raised = columns["shares"] ** power
    shares = raised / raised.sum(axis=1, keepdims=True)
    return columns | {"shares": shares, "conformal_threshold": np.full(len(shares), np.nan)}


def _predictions(data: TrainingSet, blocks: list[tuple[str, dict[str, np.ndarray]]]) -> Predictions:
    """Make the long table. Its text is held as categories, which saves time and memory."""
    names, parts = zip(*blocks, strict=True)
    columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    case, is_seen, shares = (columns.pop(key) for key in ("case", "is_seen", "shares"))
    ids = pd.concat(
        {"nodule": data.nodules.ids, "annotation": data.annotations.ids}, names=["case"]
    )
    subset = np.where(is_seen, 1, 2 * (columns["fold"] == VALIDATION))
    rows = (
        ids.reset_index("case")
        .astype("category")
        .iloc[case]
        .reset_index(drop=True)
        .assign(
            model=pd.Categorical(names).repeat([len(part["case"]) for part in parts]),
            subset=pd.Categorical.from_codes(subset, ["cv", "training", "validation"]),
            **columns,
            **dict(zip(data.scale.columns, shares.T, strict=True)),
        )
    )
    return scored(rows, np.vstack([data.nodules.shares, data.annotations.shares])[case], data.scale)
