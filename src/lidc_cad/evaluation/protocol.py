"""The protocol: a hold-out, and cross-validation on the rest, repeated."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from lidc_cad.evaluation import conformal
from lidc_cad.evaluation.cases import Study
from lidc_cad.evaluation.contestants import Fitted, cases_of, fit
from lidc_cad.evaluation.metrics import case_scores
from lidc_cad.evaluation.splits import (
    ALWAYS_TRAINING,
    VALIDATION,
    is_locked,
    patient_folds,
    stratified_folds,
)
from lidc_cad.models.inner_folds import inner_folds
from lidc_cad.ratings import SCALES, share_columns
from lidc_cad.settings import Experiment, Model

_CONFORMAL_FOLDS = 5


class _Part(NamedTuple):
    rows: np.ndarray
    subset: str
    shares: np.ndarray
    threshold: float  # of the conformal sets; NaN unless they were asked for


def split(study: Study, experiment: Experiment, seed: int, repeat: int) -> np.ndarray:
    """Give each nodule its patient's fold or, by nodule, one stratified by its readers."""
    ids, folds = study.nodules.ids, np.full(len(study.scored), ALWAYS_TRAINING)
    share = 0.0 if experiment.has_fixed_validation else float(experiment.validation)
    folds[study.held_out] = VALIDATION
    if experiment.validation == "locked":
        folds[ids["patient_id"].map(is_locked).to_numpy(bool)] = VALIDATION
    dealt = study.scored & (folds != VALIDATION)
    units = ids[f"{experiment.split}_id"].to_numpy(str)[dealt]
    if experiment.split == "patient":
        folds[dealt] = patient_folds(units, share, experiment.folds, seed, repeat)
    else:
        strata = np.column_stack([study.n_readers, study.nodules.shares.max(axis=1).round(6)])
        rng = np.random.default_rng([seed, repeat])
        folds[dealt] = stratified_folds(units, strata[dealt], share, experiment.folds, rng)
    return folds


def run_protocol(
    study: Study, experiment: Experiment, seed: int, threads: int = 1, cv_only: bool = False
) -> pd.DataFrame:
    """Give every prediction with its scores.

    `subset` is `cv` for out-of-fold predictions. It is `validation` and `training` for those of
    the model fitted on all folds, on the held-out share and on its own training data.
    """
    splits = {r: split(study, experiment, seed, r) for r in range(1, experiment.repeats + 1)}
    numbers = [*range(1, experiment.folds + 1), *[VALIDATION] * (not cv_only)]
    coverage = (
        {experiment.lead_model.name: experiment.coverage}
        if "uncertainty" in experiment.reports
        else {}
    )
    frames = []
    with threadpool_limits(1):  # so that sums, and with them the tables, do not depend on the cores
        fits = Parallel(n_jobs=threads, prefer="threads", return_as="generator")(
            delayed(_predict)(model, study, folds, fold, seed + repeat, coverage.get(model.name))
            for repeat, folds in splits.items()
            for model in experiment.models
            for fold in numbers
        )
        for repeat, folds in splits.items():
            for model in experiment.models:
                parts = [part for fold in islice(fits, len(numbers)) for part in fold]
                frames.append(
                    _frame(model, study, folds, parts).assign(repeat=repeat, model=model.name)
                )
                if experiment.sharpen and model == experiment.lead_model:
                    sharp = _frame(model, study, folds, list(_sharpened(parts, experiment.sharpen)))
                    frames.append(sharp.assign(repeat=repeat, model=experiment.sharpened_name))
        next(fits, None)  # lets the workers end
    return pd.concat(frames, ignore_index=True)


def _predict(
    model: Model, study: Study, folds: np.ndarray, fold: int, seed: int, coverage: float | None
) -> list[_Part]:
    cases, training = cases_of(model, study), (folds != VALIDATION) & (folds != fold)
    targets = (
        {"validation": ~training, "training": training}
        if fold == VALIDATION
        else {"cv": folds == fold}
    )
    fitted = fit(model, study, training, seed)
    threshold = np.nan
    if coverage:
        out_of_fold = _out_of_fold(fitted, model, study, training, seed)
        alike = study.scored[training]  # other patients' readers may agree more, or less
        truth = cases.shares[training][alike]
        threshold = float(conformal.thresholds(truth, out_of_fold[alike], coverage))
    return [
        _Part(rows, subset, fitted.predict(cases.X[rows]), threshold)
        for subset, nodules in targets.items()
        if len(rows := np.flatnonzero((nodules & study.scored)[cases.nodule]))
    ]


def _out_of_fold(
    fitted: Fitted, model: Model, study: Study, training: np.ndarray, seed: int
) -> np.ndarray:
    """Predict the training nodules from each other, by patient. A stack has done so already."""
    if hasattr(fitted.estimator, "out_of_fold_") and fitted.meanings is None:
        return fitted.estimator.out_of_fold_
    rows, shares = np.flatnonzero(training), np.zeros(study.nodules.shares.shape)
    patients = study.nodules.ids["patient_id"].to_numpy()[rows]
    for held_out in inner_folds(len(rows), patients, _CONFORMAL_FOLDS, seed % 2**32):
        inner = training.copy()
        inner[rows[held_out]] = False
        shares[rows[held_out]] = fit(model, study, inner, seed).predict(
            study.nodules.X[rows[held_out]]
        )
    return shares[rows]


def _sharpened(parts: list[_Part], power: float) -> Iterator[_Part]:
    for part in parts:
        raised = part.shares**power
        yield part._replace(shares=raised / raised.sum(axis=1, keepdims=True), threshold=np.nan)


def _frame(model: Model, study: Study, folds: np.ndarray, parts: list[_Part]) -> pd.DataFrame:
    cases, (rows, subsets, shares, thresholds) = cases_of(model, study), zip(*parts, strict=True)
    row, predicted, sizes = np.concatenate(rows), np.concatenate(shares), list(map(len, rows))
    columns = {
        "case": "nodule" if cases is study.nodules else "annotation",
        "subset": np.repeat(subsets, sizes),
        "fold": folds[cases.nodule[row]],
        "conformal_threshold": np.repeat(thresholds, sizes),
        **dict(zip(share_columns(predicted.shape[1]), predicted.T, strict=True)),
        **case_scores(cases.shares[row], predicted, SCALES[study.rating].ordered),
    }
    return pd.concat([cases.ids.iloc[row].reset_index(drop=True), pd.DataFrame(columns)], axis=1)
