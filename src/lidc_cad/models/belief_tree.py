"""The belief decision tree of Zinovev et al., after Elouedi, Mellouli and Smets."""

from numbers import Integral
from typing import Self

from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from lidc_cad.models import engine
from lidc_cad.models.base import TreeClassifier

_CRITERIA = {"gain": engine.GAIN, "gain_ratio": engine.GAIN_RATIO}


class BeliefTreeClassifier(TreeClassifier):
    """A decision tree that learns from a distribution over classes for each case.

    A node's distribution is the mean of its cases', and its impurity is that mean's entropy.
    The defaults are the paper's.

    Parameters
    ----------
    criterion : "gain" or "gain_ratio"
        What the chosen feature and threshold maximise.
    min_samples_split : int
        The cases that a node needs to be split.
    min_samples_leaf : int
        The cases that a leaf needs.

    Examples
    --------
    >>> X = [[3], [4], [20], [25]]
    >>> y = [[1, 0], [0.5, 0.5], [0, 1], [0, 1]]
    >>> tree = BeliefTreeClassifier(min_samples_split=4, min_samples_leaf=2).fit(X, y)
    >>> print(tree.rules(["diameter"]))
    diameter <= 12: (0.75, 0.25), n = 2
    diameter > 12: (0.00, 1.00), n = 2
    """

    def __init__(
        self, criterion: str = "gain", min_samples_split: int = 10, min_samples_leaf: int = 5
    ) -> None:
        self.criterion = criterion
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions.

        With distributions, `classes_` is the column numbers 0 to k - 1.
        """
        if self.criterion not in _CRITERIA:
            raise ValueError(f"criterion must be 'gain' or 'gain_ratio', not {self.criterion!r}.")
        check_scalar(self.min_samples_split, "min_samples_split", Integral, min_val=2)
        check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        values, shares = self._read_training_data(X, y)
        self.tree_ = engine.grow(
            values, shares, _CRITERIA[self.criterion], self.min_samples_split, self.min_samples_leaf
        )
        return self
