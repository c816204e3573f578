"""The paper's protocol: a hold-out, and cross-validation on the rest, repeated."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed

from lidc_cad.evaluation.cases import Study
from lidc_cad.evaluation.contestants import cases_of, fit
from lidc_cad.evaluation.metrics import case_scores
from lidc_cad.evaluation.splits import VALIDATION, assign_folds
from lidc_cad.ratings import SCALES, share_columns
from lidc_cad.settings import Experiment, Model


def split(study: Study, experiment: Experiment, seed: int, repeat: int) -> np.ndarray:
    """Give each nodule its fold, stratified by the number of readers and their agreement."""
    units = study.nodules.ids[f"{experiment.split}_id"].to_numpy(str)
    strata = np.column_stack([study.n_readers, study.nodules.shares.max(axis=1).round(6)])
    rng = np.random.default_rng([seed, repeat])
    return assign_folds(units, strata, experiment.validation, experiment.folds, rng)


def run_protocol(study: Study, experiment: Experiment, seed: int, threads: int = 1) -> pd.DataFrame:
    """Give every prediction with its scores.

    `subset` is `cv` for out-of-fold predictions. It is `validation` and `training` for those of
    the model fitted on all folds, on the held-out share and on its own training data.
    """
    splits = {r: split(study, experiment, seed, r) for r in range(1, experiment.repeats + 1)}
    parts = Parallel(n_jobs=threads, prefer="threads")(
        delayed(_predict)(model, study, folds, repeat)
        for repeat, folds in splits.items()
        for model in experiment.models
    )
    return pd.concat(parts, ignore_index=True)


def _predict(model: Model, study: Study, folds: np.ndarray, repeat: int) -> pd.DataFrame:
    cases = cases_of(model, study)
    rows, subsets, shares = zip(*_subsets(model, study, folds), strict=True)
    row, predicted = np.concatenate(rows), np.concatenate(shares)
    columns = {
        "repeat": repeat,
        "model": model.name,
        "case": "nodule" if cases is study.nodules else "annotation",
        "subset": np.repeat(subsets, [len(part) for part in rows]),
        "fold": folds[cases.nodule[row]],
        **dict(zip(share_columns(predicted.shape[1]), predicted.T, strict=True)),
        **case_scores(cases.shares[row], predicted, SCALES[study.rating].ordered),
    }
    return pd.concat([cases.ids.iloc[row].reset_index(drop=True), pd.DataFrame(columns)], axis=1)


def _subsets(
    model: Model, study: Study, folds: np.ndarray
) -> Iterator[tuple[np.ndarray, str, np.ndarray]]:
    cases, training = cases_of(model, study), folds != VALIDATION
    plans = [(training & (folds != k), {"cv": folds == k}) for k in range(1, folds.max() + 1)]
    plans.append((training, {"validation": ~training, "training": training}))
    for learn_from, targets in plans:
        fitted = fit(model, study, learn_from)
        for subset, nodules in targets.items():
            if len(rows := np.flatnonzero(nodules[cases.nodule])):
                yield rows, subset, fitted.predict(cases.X[rows])
