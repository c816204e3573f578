"""The models of an experiment: an estimator, and the cases and labels it learns from."""

from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.preprocessing import MinMaxScaler

from lidc_cad.evaluation.cases import Cases, Study
from lidc_cad.models import BeliefTreeClassifier, C45Classifier, PriorClassifier
from lidc_cad.models.base import DistributionClassifier
from lidc_cad.models.tree import Tree
from lidc_cad.nodules.labels import modal_rating
from lidc_cad.settings import Model


class Setup(NamedTuple):
    estimator: type[DistributionClassifier]
    per_annotation: bool
    hard_labels: bool


SETUPS = {
    "prior": Setup(PriorClassifier, per_annotation=False, hard_labels=False),
    "tdt": Setup(C45Classifier, per_annotation=False, hard_labels=True),
    "tdt_annotations": Setup(C45Classifier, per_annotation=True, hard_labels=True),
    "bdt": Setup(BeliefTreeClassifier, per_annotation=False, hard_labels=False),
}


class Fitted(NamedTuple):
    scaler: MinMaxScaler
    estimator: DistributionClassifier
    levels: int

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Give a share for every rating, including those that no training case had."""
        shares = np.zeros((len(X), self.levels))
        shares[:, self.estimator.classes_] = self.estimator.predict_proba(self.scaler.transform(X))
        return shares

    def tree(self) -> Tree:
        """Give the tree with thresholds in the features' own units, and a column a rating."""
        tree = self.estimator.tree_
        counts = np.zeros((len(tree.counts), self.levels))
        counts[:, self.estimator.classes_] = tree.counts
        offset, scale = self.scaler.min_[tree.feature], self.scaler.scale_[tree.feature]
        return tree._replace(threshold=(tree.threshold - offset) / scale, counts=counts)


def cases_of(model: Model, study: Study) -> Cases:
    return study.annotations if SETUPS[model.type].per_annotation else study.nodules


def fit(model: Model, study: Study, training: np.ndarray) -> Fitted:
    """Scale and fit on the nodules marked in `training`, and on nothing else."""
    setup, cases = SETUPS[model.type], cases_of(model, study)
    rows = training[cases.nodule]
    labels = modal_rating(cases.shares[rows]) - 1 if setup.hard_labels else cases.shares[rows]
    estimator = setup.estimator(**model.model_dump(exclude={"type", "name"}))
    scaler = MinMaxScaler()
    with config_context(assume_finite=True, skip_parameter_validation=True):  # both done already
        estimator.fit(scaler.fit_transform(cases.X[rows]), labels)
    return Fitted(scaler, estimator, cases.shares.shape[1])
