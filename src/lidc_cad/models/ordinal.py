"""Thresholded (proportional-odds) logistic regression."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.utils import Tags

from lidc_cad.models.base import DistributionClassifier
from lidc_cad.models.normal_scores import knots, normal_scores


class OrdinalClassifier(DistributionClassifier):
    """One linear score of the features' normal scores, cut by a threshold between each two classes.

    P(class <= j) = sigmoid(threshold j - score). Classes are taken in their sorted order.

    Parameters
    ----------
    alpha : float
        The weight of half the squared slopes, beside the summed cross-entropy.

    Examples
    --------
    >>> X = [[size] for size in range(40)]
    >>> y = [[0.75, 0.25, 0]] * 20 + [[0, 0.25, 0.75]] * 20
    >>> OrdinalClassifier().fit(X, y).predict([[5], [35]])
    array([0, 2])
    """

    saved: ClassVar = {"knots": "knots_", "coef": "coef_", "thresholds": "thresholds_"}

    def __init__(self, alpha: float = 10.0) -> None:
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions."""
        values, shares = self._read_training_data(X, y)
        self.knots_ = knots(values)
        Z, cuts = normal_scores(values, self.knots_), shares.shape[1] - 1
        start = np.concatenate([np.zeros(Z.shape[1]), [-1.0], np.ones(max(cuts - 1, 0))])[
            : Z.shape[1] + cuts
        ]
        # Thresholds are the first and then the gaps, which stay positive.
        bounds = [(None, None)] * (Z.shape[1] + 1) + [(1e-6, None)] * cuts
        best = minimize(
            loss, start, (Z, shares, self.alpha), "L-BFGS-B", jac=True, bounds=bounds[: len(start)]
        )
        self.coef_, self.thresholds_ = best.x[: Z.shape[1]], best.x[Z.shape[1] :].cumsum()
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions for (n, features) values."""
        scores = normal_scores(self._read_rows(X), self.knots_) @ self.coef_
        return np.diff(expit(self.thresholds_ - scores[:, None]), prepend=0, append=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on the checks' classes, which have no order
        return tags


def loss(
    parameters: np.ndarray, Z: np.ndarray, shares: np.ndarray, alpha: float
) -> tuple[float, np.ndarray]:
    """Return the penalised cross-entropy and its gradient: by slope, and then by threshold."""
    slopes, thresholds = parameters[: Z.shape[1]], parameters[Z.shape[1] :].cumsum()
    cumulative = expit(thresholds - (Z @ slopes)[:, None])
    predicted = np.diff(cumulative, prepend=0, append=1).clip(1e-12)
    by_cut = np.diff(shares / predicted) * cumulative * (1 - cumulative)
    by_slope = alpha * slopes - Z.T @ by_cut.sum(axis=1)
    by_gap = by_cut.sum(axis=0)[::-1].cumsum()[::-1]
    value = alpha * slopes @ slopes / 2 - (shares * np.log(predicted)).sum()
    return value, np.concatenate([by_slope, by_gap])
