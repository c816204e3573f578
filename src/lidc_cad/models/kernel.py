"""Kernel ridge regression of the distributions."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve
from sklearn.metrics.pairwise import rbf_kernel

from lidc_cad.models.base import DistributionClassifier
from lidc_cad.models.forest import BeliefForestClassifier
from lidc_cad.models.normal_scores import knots, normal_scores

_WEIGHING_TREES = 50


class KernelRidgeClassifier(DistributionClassifier):
    """A smooth fit to the shares, in which features count as much as a small forest uses them.

    Parameters
    ----------
    alpha : float
        The ridge.
    gamma : float
        The kernel is exp(-gamma * weighted mean squared difference of the normal scores).
    random_state : int or None

    Examples
    --------
    >>> X = [[size] for size in range(40)]
    >>> y = [[0.75, 0.25, 0]] * 20 + [[0, 0.25, 0.75]] * 20
    >>> KernelRidgeClassifier(random_state=0).fit(X, y).predict([[5], [35]])
    array([0, 2])
    """

    saved: ClassVar = {
        "stretch": "stretch_",
        "knots": "knots_",
        "prior": "prior_",
        "cases": "cases_",
        "weights": "weights_",
    }

    def __init__(
        self, alpha: float = 0.7, gamma: float = 0.3, random_state: int | None = None
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions."""
        values, shares = self._read_training_data(X, y)
        forest = BeliefForestClassifier(_WEIGHING_TREES, random_state=self.random_state)
        self.stretch_ = np.sqrt(forest.fit(values, y).feature_importances_)
        self.knots_, self.prior_ = knots(values), shares.mean(axis=0)
        self.cases_ = normal_scores(values, self.knots_).astype(np.float32)
        ridged = self._kernel(self.cases_) + self.alpha * np.eye(len(values))
        self.weights_ = solve(ridged, shares - self.prior_, assume_a="pos")
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions for (n, features) values."""
        kernel = self._kernel(normal_scores(self._read_rows(X), self.knots_))
        # The fit can stray below zero; its cumulative form is mended to rise from 0 to 1.
        cumulative = (self.prior_ + kernel @ self.weights_).cumsum(axis=1)[:, :-1].clip(0, 1)
        return np.diff(np.maximum.accumulate(cumulative, axis=1), prepend=0, append=1)

    def _kernel(self, rows: np.ndarray) -> np.ndarray:
        return rbf_kernel(rows * self.stretch_, self.cases_ * self.stretch_, self.gamma)
