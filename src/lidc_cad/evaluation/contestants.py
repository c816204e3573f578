"""The models of an experiment: an estimator, and the cases and labels it learns from."""

from typing import NamedTuple

import numpy as np
from sklearn import config_context

from lidc_cad import models
from lidc_cad.errors import InputError
from lidc_cad.evaluation.cases import Cases, Study, columns_of
from lidc_cad.models.base import DistributionClassifier
from lidc_cad.models.ensembles import MEMBERS, fitted
from lidc_cad.models.tree import Tree
from lidc_cad.nodules.labels import modal_rating
from lidc_cad.settings import Model

ESTIMATORS: dict[str, type[DistributionClassifier]] = {
    "prior": models.PriorClassifier,
    "tdt": models.C45Classifier,
    "tdt_annotations": models.C45Classifier,
    "bdt": models.BeliefTreeClassifier,
    **MEMBERS,
    "stack": models.StackedClassifier,
    "active": models.ActiveEnsembleClassifier,
    "sklearn": models.ScikitLearnClassifier,
}


class Fitted(NamedTuple):
    """An estimator, with the columns that it reads and their range in its training data."""

    estimator: DistributionClassifier
    columns: list[int]
    low: np.ndarray
    high: np.ndarray
    levels: int

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return (X[:, self.columns] - self.low) / self._span

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Give a share for every rating, including those that no training case had."""
        shares = np.zeros((len(X), self.levels))
        shares[:, self.estimator.classes_] = self.estimator.predict_proba(self.scaled(X))
        return shares

    def tree(self) -> Tree:
        """Give the tree in the study's own columns and units, with a count for every rating."""
        tree = self.estimator.tree_
        counts = np.zeros((len(tree.counts), self.levels))
        counts[:, self.estimator.classes_] = tree.counts
        threshold = tree.threshold * self._span[tree.feature] + self.low[tree.feature]
        feature = np.where(tree.feature < 0, tree.feature, np.array(self.columns)[tree.feature])
        return tree._replace(feature=feature, threshold=threshold, counts=counts)

    @property
    def _span(self) -> np.ndarray:
        return np.where(self.high > self.low, self.high - self.low, 1)


def cases_of(model: Model, study: Study) -> Cases:
    return study.annotations if model.type == "tdt_annotations" else study.nodules


def prepare(model: Model, study: Study, training: np.ndarray) -> tuple[Fitted, tuple]:
    """Give the model unfitted, and the scaled values, labels and patients to fit it on."""
    cases, columns = cases_of(model, study), columns_of(model, study.feature_names)
    rows = training[cases.nodule]
    X, shares = cases.X[rows], cases.shares[rows]
    estimator = ESTIMATORS[model.type](**model.estimator_settings)
    result = Fitted(
        estimator, columns, X.min(axis=0)[columns], X.max(axis=0)[columns], shares.shape[1]
    )
    labels = modal_rating(shares) - 1 if isinstance(estimator, models.C45Classifier) else shares
    return result, (result.scaled(X), labels, cases.ids["patient_id"].to_numpy()[rows])


def fit(model: Model, study: Study, training: np.ndarray, seed: int) -> Fitted:
    """Scale and fit on the nodules marked in `training`, and on nothing else."""
    result, (X, labels, patients) = prepare(model, study, training)
    try:
        with config_context(assume_finite=True):  # checked when the study was assembled
            fitted(result.estimator, X, labels, patients, seed % 2**32)
    except (ValueError, TypeError) as error:
        if model.type != "sklearn":
            raise
        raise InputError(f"the model {model.name} cannot be fitted: {error}") from error
    return result
