"""One-against-one SVMs, joined into a distribution by pairwise coupling."""

from itertools import combinations
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from lidc_cad.models.base import DistributionClassifier
from lidc_cad.models.inner_folds import inner_folds
from lidc_cad.models.normal_scores import knots, normal_scores

_PLATT_FOLDS = 3


class CoupledSVMClassifier(DistributionClassifier):
    """An RBF SVM for each pair of classes, in which a case weighs as much as its share of each.

    Platt's sigmoid, fitted out of fold, turns each margin into a probability. The second method of
    Wu, Lin and Weng (2004) couples those. scikit-learn's own coupling ignores the weights.

    Parameters
    ----------
    C : float
        The cost of a margin error.
    gamma : float
        The kernel is exp(-gamma * mean squared difference of the features' normal scores).
    random_state : int or None

    Examples
    --------
    >>> X = [[size] for size in range(40)]
    >>> y = [[0.75, 0.25, 0]] * 20 + [[0, 0.25, 0.75]] * 20
    >>> CoupledSVMClassifier(random_state=0).fit(X, y).predict([[5], [35]])
    array([0, 2])
    """

    saved: ClassVar = {
        "knots": "knots_",
        "cases": "cases_",
        "weights": "weights_",
        "intercepts": "intercepts_",
    }

    def __init__(self, C: float = 1.0, gamma: float = 0.3, random_state: int | None = None) -> None:
        self.C = C
        self.gamma = gamma
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions.

        Rows with the same value in the (n,) `groups` stay together in the inner folds.
        """
        values, shares = self._read_training_data(X, y)
        self.knots_ = knots(values)
        self.cases_ = normal_scores(values, self.knots_).astype(np.float32)  # half the file size
        kernel = self._kernel(self.cases_)
        folds = list(inner_folds(len(values), groups, _PLATT_FOLDS, self.random_state))
        pairs = list(combinations(range(shares.shape[1]), 2))
        self.weights_, self.intercepts_ = np.zeros((len(values), len(pairs))), np.zeros(len(pairs))
        for index, pair in enumerate(pairs):
            votes, margins = shares[:, pair], np.zeros(len(values))
            for held_out in folds:
                weights, intercept = self._machine(kernel, votes * ~held_out[:, None])
                margins[held_out] = (kernel @ weights)[held_out] + intercept
            slope, offset = platt(margins, votes)
            weights, intercept = self._machine(kernel, votes)
            self.weights_[:, index], self.intercepts_[index] = (
                slope * weights,
                slope * intercept + offset,
            )
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions for (n, features) values."""
        kernel = self._kernel(normal_scores(self._read_rows(X), self.knots_))
        return couple(expit(kernel @ self.weights_ + self.intercepts_), len(self.classes_))

    def _kernel(self, rows: np.ndarray) -> np.ndarray:
        return rbf_kernel(rows.astype(float), self.cases_.astype(float), self.gamma / rows.shape[1])

    def _machine(self, kernel: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, float]:
        """Return each case's weight in the margin, which is positive for the pair's first class."""
        cases, side = votes.nonzero()
        if len(set(side)) < 2:
            return np.zeros(len(kernel)), 0.0
        machine = SVC(C=self.C, kernel="precomputed")
        machine.fit(kernel[cases][:, cases], side == 0, sample_weight=votes[cases, side])
        weights = np.bincount(cases[machine.support_], machine.dual_coef_[0], len(kernel))
        return weights, machine.intercept_[0]


def platt(margins: np.ndarray, votes: np.ndarray) -> tuple[float, float]:
    """Fit Platt's sigmoid to margins, and give its slope and offset.

    Half a vote for each side keeps the sigmoid finite where a class is rare or absent.
    """
    cases, side = votes.nonzero()
    x = np.append(margins[cases], [0, 0])[:, None]
    weights = np.append(votes[cases, side], [0.5, 0.5])
    fit = LogisticRegression().fit(x, np.append(side, [0, 1]) == 0, sample_weight=weights)
    return fit.coef_[0, 0], fit.intercept_[0]


def couple(wins: np.ndarray, classes: int) -> np.ndarray:
    """Find the distributions that best fit P(i | i or j), given as (rows, pairs) for i < j."""
    first, second = np.triu_indices(classes, 1)
    r = np.zeros((len(wins), classes, classes))
    r[:, first, second] = wins.clip(1e-7, 1 - 1e-7)
    r[:, second, first] = 1 - r[:, first, second]
    # Minimise the sum of (r_ji p_i - r_ij p_j)^2 under sum(p) = 1, by its Lagrange equations.
    system = np.ones((len(wins), classes + 1, classes + 1))
    system[:, :-1, :-1] = np.eye(classes) * (r**2).sum(axis=1)[:, None] - r * r.transpose(0, 2, 1)
    system[:, -1, -1] = 0
    shares = np.linalg.solve(system, np.eye(classes + 1)[-1])[:, :-1].clip(0)
    return shares / shares.sum(axis=1, keepdims=True)
