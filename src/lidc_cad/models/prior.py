"""The baseline that any model must beat."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from lidc_cad.models.base import DistributionClassifier


class PriorClassifier(DistributionClassifier):
    """Ignores the features, and predicts the mean of the training labels or distributions.

    Examples
    --------
    >>> PriorClassifier().fit([[3], [20]], [[1, 0], [0.5, 0.5]]).predict_proba([[7]])
    array([[0.75, 0.25]])
    """

    saved: ClassVar = {"prior": "prior_"}

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions."""
        _, shares = self._read_training_data(X, y)
        self.prior_ = shares.mean(axis=0)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions for (n, features) values."""
        rows = self._read_rows(X)
        return np.tile(self.prior_, (len(rows), 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
