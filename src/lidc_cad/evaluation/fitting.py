"""Fitting one of an experiment's models: choosing its cases, labels and features, and scaling."""

from typing import NamedTuple

import numpy as np
from sklearn import config_context

from lidc_cad import models
from lidc_cad.errors import InputError
from lidc_cad.evaluation.metrics import rps
from lidc_cad.evaluation.stability import distinct, icc
from lidc_cad.evaluation.targets import targets
from lidc_cad.evaluation.training_set import Cases, TrainingSet, columns_of
from lidc_cad.models.base import DistributionClassifier, fitted
from lidc_cad.models.inner_folds import inner_folds
from lidc_cad.models.tree import Tree
from lidc_cad.settings.models import TUNING_FOLDS, Model


class Trial(NamedTuple):
    settings: str  # in words
    score: float  # out of fold, within the training data
    chosen: bool


class Fitted(NamedTuple):
    """An estimator, with the columns that it reads and their range in its training data."""

    estimator: DistributionClassifier
    columns: list[int]
    low: np.ndarray
    high: np.ndarray
    levels: int
    meanings: np.ndarray | None = None  # of the classes, where those are not the ratings
    trials: tuple[Trial, ...] = ()  # of `tune`

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return (X.take(self.columns, axis=1) - self.origin) / self.span

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return a share for every rating, including those that no training case had."""
        return self._by_rating(self.estimator.predict_proba(self.scaled(X)))

    def tree(self) -> Tree:
        """Return the tree in the training set's columns and units, with a count for each rating."""
        tree = self.estimator.tree_
        threshold = tree.threshold * self.span[tree.feature] + self.origin[tree.feature]
        feature = np.where(tree.feature < 0, tree.feature, np.array(self.columns)[tree.feature])
        return tree._replace(
            feature=feature, threshold=threshold, counts=self._by_rating(tree.counts)
        )

    def _by_rating(self, by_class: np.ndarray) -> np.ndarray:
        meanings = np.eye(self.levels) if self.meanings is None else self.meanings
        return by_class @ meanings[self.estimator.classes_]

    @property
    def origin(self) -> np.ndarray:
        return np.zeros(len(self.low)) if self.estimator.takes_own_units else self.low

    @property
    def span(self) -> np.ndarray:
        is_scaled = (self.high > self.low) & (not self.estimator.takes_own_units)
        return np.where(is_scaled, self.high - self.low, 1)


def cases_of(model: Model, data: TrainingSet) -> Cases:
    return data.annotations if model.type == "tdt_annotations" else data.nodules


def kept_columns(model: Model, data: TrainingSet, training: np.ndarray) -> list[int]:
    """Return the model's columns, less any that are unstable or redundant in its training data."""
    columns = columns_of(model, data.feature_names)
    if not model.filters_features:
        return columns
    outlines = training[data.annotations.nodule]
    stability = icc(data.annotations.X[outlines][:, columns], data.annotations.nodule[outlines])
    order = np.argsort(-stability.round(9), kind="stable")
    if model.min_stability:
        order = order[stability[order] >= model.min_stability - 1e-9]
    if not len(order):
        raise InputError(
            f"no feature of the model {model.name} reaches `min_stability: {model.min_stability}`. "
            "Lower it, or widen the cohort: stability needs nodules with several readers."
        )
    if model.max_correlation:
        order = distinct(data.nodules.X[training][:, columns], order, model.max_correlation)
    return [columns[at] for at in sorted(order)]


def prepare(
    model: Model, data: TrainingSet, training: np.ndarray, seed: int
) -> tuple[Fitted, tuple]:
    """Return the model unfitted, and the scaled values, labels and patients to fit it on."""
    cases, columns = cases_of(model, data), kept_columns(model, data, training)
    rows, labels, meanings = targets(model, data.scale, cases.shares, training[cases.nodule], seed)
    estimator = models.estimator_of(model.type)(**model.estimator_settings)
    if hasattr(estimator, "ordered"):
        estimator.ordered = data.scale.ordered
    if isinstance(estimator, models.C45Classifier):  # which takes one class a case
        if model.learnt_label == "distribution" and cases is data.nodules:
            votes = np.rint(labels * data.n_readers[rows, None]).astype(int)
            case, rating = np.repeat(votes.nonzero(), votes[votes > 0], axis=1)
            rows, labels = rows[case], rating
        else:
            labels = labels.argmax(axis=1)
    values = cases.X.T.take(rows, axis=1)  # a feature a row, as the trees read them
    values = values[columns] if len(columns) < len(values) else values
    result = Fitted(
        estimator, columns, values.min(axis=1), values.max(axis=1), cases.shares.shape[1], meanings
    )
    values -= result.origin[:, None]
    values /= result.span[:, None]
    return result, (values.T, labels, np.asarray(cases.ids["patient_id"])[rows])


def fit(model: Model, data: TrainingSet, training: np.ndarray, seed: int) -> Fitted:
    """Scale and fit on the nodules marked in `training`, and on nothing else."""
    model, trials = tuned(model, data, training, seed)
    result, (X, labels, patients) = prepare(model, data, training, seed)
    names = [data.feature_names[at] for at in result.columns]
    try:
        with config_context(assume_finite=True):  # checked when the training set was assembled
            fitted(result.estimator, X, labels, patients, seed % 2**32, feature_names=names)
    except (ValueError, TypeError) as error:
        if model.type != "sklearn":
            raise
        raise InputError(f"the model {model.name} cannot be fitted: {error}") from error
    return result._replace(trials=trials)


def tuned(
    model: Model, data: TrainingSet, training: np.ndarray, seed: int
) -> tuple[Model, tuple[Trial, ...]]:
    """Choose among the settings in `tune`, by their scores within the `training` nodules alone.

    The score is the RPS or, on a scale without order, the Brier score. Of equals, the first wins.
    """
    if not model.tune:
        return model, ()
    if data.nodules.ids["patient_id"][training].nunique() < 2:
        raise InputError(f"the model {model.name} needs more than one training patient to tune on.")
    cases, (words, candidates) = cases_of(model, data), zip(*model.candidates(), strict=True)
    truth, scores = cases.shares[training[cases.nodule]], []
    for candidate in candidates:
        shares = out_of_fold(candidate, data, training, seed, TUNING_FOLDS)
        errors = rps(truth, shares) if data.scale.ordered else np.square(truth - shares).sum(axis=1)
        scores.append(round(float(errors.mean()), 12))
    best = int(np.argmin(scores))
    return candidates[best], tuple(
        map(Trial, words, scores, (at == best for at in range(len(words))))
    )


def out_of_fold(
    model: Model, data: TrainingSet, training: np.ndarray, seed: int, folds: int
) -> np.ndarray:
    """Predict the cases of the `training` nodules from each other, in folds by patient."""
    cases, rows = cases_of(model, data), np.flatnonzero(training)
    patients, shares = data.nodules.ids["patient_id"].to_numpy()[rows], np.zeros(cases.shares.shape)
    for held_out in inner_folds(len(rows), patients, folds, seed % 2**32):
        inner = training.copy()
        inner[rows[held_out]] = False
        if (tested := (training & ~inner)[cases.nodule]).any():
            shares[tested] = fit(model, data, inner, seed).predict(cases.X[tested])
    return shares[training[cases.nodule]]
