"""One small belief tree, taught by an ensemble."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state, check_scalar

from lidc_cad.features.plain_names import are_familiar
from lidc_cad.models.base import TreeClassifier
from lidc_cad.models.forest import BeliefForestClassifier
from lidc_cad.models.kernel import KernelRidgeClassifier
from lidc_cad.models.normal_scores import knots, normal_scores
from lidc_cad.models.small_tree import Node, Search
from lidc_cad.models.tree import Tree

_CUTS = 63  # tried on each feature, at its quantiles
_NEIGHBOURS = 10
_VARIANTS, _MOST_VARIANTS = 4, 12_000  # made-up cases: for each real one, and in all


class ReadableTreeClassifier(TreeClassifier):
    """A tree of a few leaves with round cuts, which imitates a forest and kernel ridge regression.

    Those two are fitted first. They label the training cases, and made-up variants of each. The
    tree learns these labels, which are far less noisy than a few readers' votes. Give it features
    in their own units, so that its cuts are round in those.

    Parameters
    ----------
    max_leaves : int
    min_samples_leaf : int
        The real cases that a leaf needs.
    unfamiliar_cost : float from 0 to 1
        What a cut must gain in addition if a radiologist would not know its feature, as a share of
        the variance of the teachers' labels. 0 treats all features alike, and 1 bars those.
    ordered : bool
        Whether the classes have an order. If so, the tree minimises the ranked probability score.
        If not, it minimises the Brier score, and the forest alone teaches it.
    random_state : int or None

    Examples
    --------
    >>> X = [[size] for size in range(40)]
    >>> y = [[0.75, 0.25, 0]] * 20 + [[0, 0.25, 0.75]] * 20
    >>> tree = ReadableTreeClassifier(max_leaves=2, random_state=0).fit(X, y)
    >>> tree.get_n_leaves(), tree.predict([[5], [35]])
    (2, array([0, 2]))
    """

    takes_own_units = True

    def __init__(
        self,
        max_leaves: int = 16,
        min_samples_leaf: int = 10,
        unfamiliar_cost: float = 0.005,
        ordered: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.max_leaves = max_leaves
        self.min_samples_leaf = min_samples_leaf
        self.unfamiliar_cost = unfamiliar_cost
        self.ordered = ordered
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, feature_names: Sequence[str] | None = None) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions.

        It knows the familiar features by their `feature_names`, or by a data frame's columns.
        """
        check_scalar(self.max_leaves, "max_leaves", Integral, min_val=2)
        check_scalar(self.min_samples_leaf, "min_samples_leaf", Integral, min_val=1)
        check_scalar(self.unfamiliar_cost, "unfamiliar_cost", Real, min_val=0, max_val=1)
        values, shares = self._read_training_data(X, y)
        names = getattr(self, "feature_names_in_", []) if feature_names is None else feature_names
        rows, taught = self._taught_cases(values, shares)
        targets = taught.cumsum(axis=1)[:, :-1] if self.ordered else taught

        costs, is_familiar = np.zeros(values.shape[1]), np.array(are_familiar(names))
        if is_familiar.any():
            costs[~is_familiar] = self.unfamiliar_cost * len(rows) * targets.var(axis=0).sum()
        cuts = list(map(_round_cuts, values.T))
        bins = np.array(list(map(np.searchsorted, cuts, rows.T)), np.uint8).T
        is_real = np.arange(len(rows)) < len(values)
        search = Search(bins, targets, is_real, self.min_samples_leaf, costs)
        self.tree_ = _as_tree(search.best(self.max_leaves), cuts, taught, is_real)
        return self

    def _taught_cases(
        self, values: np.ndarray, shares: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the real cases followed by their variants, and the teachers' label of each."""
        if min(len(values), shares.shape[1]) == 1:
            return values, shares
        forest = BeliefForestClassifier(random_state=self.random_state).fit(values, shares)
        teachers = [forest]
        if self.ordered:
            teachers.append(
                KernelRidgeClassifier(random_state=self.random_state).fit(values, shares)
            )
        places = normal_scores(values, knots(values)) * np.sqrt(forest.feature_importances_)
        rows = np.vstack([values, _variants(values, places, check_random_state(self.random_state))])
        parts = np.array_split(rows, len(rows) // 2000 + 1)  # a kernel of all would be large
        taught = [
            np.mean([each.predict_proba(part) for each in teachers], axis=0) for part in parts
        ]
        return rows, np.vstack(taught)


def _variants(values: np.ndarray, places: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Move each case up to half way to a near neighbour, or as far away from it.

    Moving only towards neighbours would draw the cases together, and flatten the leaves.
    """
    finder = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(values) - 1)).fit(places)
    near = finder.kneighbors(return_distance=False)
    cases = np.tile(rng.permutation(len(values)), _VARIANTS)[:_MOST_VARIANTS]
    others = near[cases, rng.randint(near.shape[1], size=len(cases))]
    moves = rng.uniform(-0.5, 0.5, (len(cases), 1)) * (values[others] - values[cases])
    return (values[cases] + moves).clip(values.min(axis=0), values.max(axis=0))


def _round_cuts(values: np.ndarray) -> np.ndarray:
    """Round a feature's quantiles to two digits, or to more if they differ only further down."""
    quantiles = np.quantile(values, np.linspace(0, 1, _CUTS + 2)[:-1])
    for digits in range(2, 18):
        cuts = np.unique([float(f"{each:.{digits}g}") for each in quantiles])
        if len(cuts) >= min(len(np.unique(quantiles)), 10):
            break
    return cuts


def _as_tree(root: Node, cuts: list[np.ndarray], taught: np.ndarray, is_real: np.ndarray) -> Tree:
    """A node counts its real cases, and predicts the mean of all that was taught there."""
    nodes = list(root.nodes())
    tree, place = Tree.empty(len(nodes), taught.shape[1]), {id(n): at for at, n in enumerate(nodes)}
    for at, node in enumerate(nodes):
        tree.cases[at] = is_real[node.rows].sum()
        tree.counts[at] = tree.cases[at] * taught[node.rows].mean(axis=0)
        if node.children:
            tree.feature[at], tree.threshold[at] = node.feature, cuts[node.feature][node.bin]
            tree.left[at], tree.right[at] = (place[id(child)] for child in node.children)
    return tree
