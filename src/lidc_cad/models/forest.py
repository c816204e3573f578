"""A forest of belief trees with random cuts."""

from numbers import Integral, Real
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from lidc_cad.models import engine
from lidc_cad.models.base import DistributionClassifier
from lidc_cad.models.tree import Tree


class BeliefForestClassifier(DistributionClassifier):
    """Extremely randomised belief trees (after Geurts, Ernst and Wehenkel), averaged.

    Parameters
    ----------
    n_estimators : int
        The number of trees. Each sees every case.
    max_features : float in (0, 1]
        The share of the features that a node tries, each at one random threshold.
    min_samples_leaf : int
        The cases that a leaf needs.
    random_state : int or None

    Examples
    --------
    >>> X = [[size] for size in range(40)]
    >>> y = [[0.75, 0.25, 0]] * 20 + [[0, 0.25, 0.75]] * 20
    >>> BeliefForestClassifier(random_state=0).fit(X, y).predict([[5], [35]])
    array([0, 2])
    """

    saved: ClassVar = {"trees": "trees_", "roots": "roots_"}

    def __init__(
        self,
        n_estimators: int = 200,
        max_features: float = 0.33,
        min_samples_leaf: int = 5,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions."""
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        check_scalar(self.max_features, "max_features", Real, min_val=0, max_val=1)
        values, shares = self._read_training_data(X, y)
        tries = max(round(self.max_features * values.shape[1]), 1)
        seeds = check_random_state(self.random_state).randint(2**31, size=self.n_estimators)
        trees = engine.grow_forest(values, shares, self.min_samples_leaf, tries, seeds)
        self.trees_, self.roots_ = Tree.joined(trees)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions for (n, features) values."""
        rows = self._read_rows(X)
        return engine.predict(self.trees_, rows, self.roots_)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the entropy that the trees remove."""
        check_is_fitted(self)
        return self.trees_.importances(self.n_features_in_)
