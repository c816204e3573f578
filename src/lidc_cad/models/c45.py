"""Quinlan's C4.5, release 8, for numeric features."""

from numbers import Integral, Real
from typing import Self

from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from lidc_cad.models import engine, pruning
from lidc_cad.models.base import TreeClassifier


class C45Classifier(TreeClassifier):
    """C4.5: gain ratio with the MDL charge for thresholds, and pessimistic pruning.

    The defaults are those of Weka's J48. As there, values less than 1e-5 apart count as equal,
    so scale features that are smaller than that.

    Parameters
    ----------
    min_samples_leaf : int
        The cases that a leaf needs (J48's -M).
    confidence : float in (0, 0.5]
        Smaller values prune more (J48's -C).
    prune : bool
        False keeps every subtree that corrects a training error (J48's -U).

    Examples
    --------
    >>> X = [[3], [4], [5], [20], [25], [30]]
    >>> tree = C45Classifier().fit(X, ["benign"] * 3 + ["malignant"] * 3)
    >>> print(tree.rules(["diameter"]))
    diameter <= 5: (1.00, 0.00), n = 3
    diameter > 5: (0.00, 1.00), n = 3
    """

    def __init__(
        self, min_samples_leaf: int = 2, confidence: float = 0.25, prune: bool = True
    ) -> None:
        self.min_samples_leaf = min_samples_leaf
        self.confidence = confidence
        self.prune = prune

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, features) values and (n,) labels."""
        least = check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        check_scalar(
            self.confidence, "confidence", Real, min_val=0, max_val=0.5, include_boundaries="right"
        )
        values, shares = self._read_training_data(X, y, allow_distributions=False)
        tree = engine.grow(values, shares, engine.C45, 2 * least, least)
        pruning.collapse(tree)
        if self.prune:
            pruning.prune(tree, values, shares.argmax(axis=1), self.confidence)
        self.tree_ = tree.without_orphans()
        return self
