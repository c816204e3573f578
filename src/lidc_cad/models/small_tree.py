"""Searching for the best tree of a few leaves, by squared error.

Growing greedily takes the cut that gains most at once, which a small tree cannot make up for later.
So the search also tries other cuts at each node, and moves each cut to suit what is below it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lidc_cad.runtime.compiling import compiled

_RIVALS = 6  # other features that are tried at each node


class Node(NamedTuple):
    """A leaf or, with children, a cut. A row goes left if its bin of `feature` is at most `bin`."""

    rows: np.ndarray
    mean: np.ndarray  # of their targets
    merit: float  # the squared error that its leaves explain, less what its cuts cost
    feature: int = -1
    bin: int = -1
    children: tuple["Node", ...] = ()

    def nodes(self) -> Iterator["Node"]:
        """Yield itself and all below, each before its children."""
        yield self
        for child in self.children:
            yield from child.nodes()

    @property
    def leaves(self) -> list["Node"]:
        return [node for node in self.nodes() if not node.children]


class Search:
    """The cases that a tree is to fit.

    Parameters
    ----------
    bins : (rows, features) uint8 array
    targets : (rows, outputs) array
    is_real : (rows,) bool array
        Each leaf needs `min_leaf` of these rows.
    costs : (features,) array
        What a cut on each feature must gain, as a sum of squared errors.
    """

    def __init__(
        self,
        bins: np.ndarray,
        targets: np.ndarray,
        is_real: np.ndarray,
        min_leaf: int,
        costs: np.ndarray,
    ) -> None:
        self._bins, self._width = np.ascontiguousarray(bins), int(bins.max()) + 1
        self._targets, self._is_real = targets - targets.mean(axis=0), is_real
        self._summed = np.column_stack([np.ones(len(bins)), is_real, self._targets])
        self._min_leaf, self._costs = min_leaf, costs

    def best(self, leaves: int) -> Node:
        """Return the best tree found with at most this many leaves."""
        tree = self._refined(self._grown(self._leaf(np.arange(len(self._bins))), leaves))
        return self._regrown(self._improved(self._regrown(tree, leaves)), leaves)

    def _leaf(self, rows: np.ndarray) -> Node:
        total = _sum(self._summed, rows)
        mean = total[2:] / max(len(rows), 1)
        is_allowed = total[1] >= self._min_leaf or len(rows) == len(self._bins)
        return Node(rows, mean, float(mean @ total[2:]) if is_allowed else -np.inf)

    def _joined(self, node: Node, children: tuple[Node, ...]) -> Node:
        merit = sum(child.merit for child in children) - self._costs[node.feature]
        return node._replace(children=children, merit=merit)

    def _routed(self, node: Node, rows: np.ndarray) -> Node:
        """Send these rows down a tree's cuts."""
        leaf = self._leaf(rows)
        if not node.children:
            return leaf
        is_left = self._bins[rows, node.feature] <= node.bin
        children = map(self._routed, node.children, (rows[is_left], rows[~is_left]))
        return self._joined(leaf._replace(feature=node.feature, bin=node.bin), tuple(children))

    def _cuts(self, node: Node, count: int) -> list[Node]:
        """Split a node in two leaves, by each of the `count` best features that gain anything."""
        sums = _histograms(self._bins, self._summed, node.rows, self._width)
        merits = _merits(sums, self._min_leaf) - self._costs[:, None]
        least = len(node.rows) * (node.mean @ node.mean + 1e-12)
        features = np.argsort(-merits.max(axis=1).round(9), kind="stable")[:count]
        return [
            self._routed(
                node._replace(feature=int(at), bin=int(merits[at].argmax()), children=(_LEAF,) * 2),
                node.rows,
            )
            for at in features
            if merits[at].max() > least
        ]

    def _grown(self, tree: Node, leaves: int) -> Node:
        """Split whichever leaf gains most, until there are enough."""
        options: dict[int, list[Node]] = {}
        while len(current := tree.leaves) < leaves:
            options = {
                id(n): options[id(n)] if id(n) in options else self._cuts(n, 1) for n in current
            }
            pairs = [(leaf, cut) for leaf in current for cut in options[id(leaf)]]
            if not pairs:
                break
            tree = self._swapped(tree, *max(pairs, key=lambda pair: pair[1].merit - pair[0].merit))
        return tree

    def _swapped(self, tree: Node, old: Node, new: Node) -> Node:
        if tree is old:
            return new
        children = tuple(self._swapped(child, old, new) for child in tree.children)
        return self._joined(tree, children) if children else tree

    def _regrown(self, tree: Node, leaves: int) -> Node:
        """Grow a few leaves too many, and undo the cuts that gain least."""
        other = self._grown(tree, leaves + 4)
        while len(other.leaves) > leaves:
            twigs = [(n, self._leaf(n.rows)) for n in other.nodes() if len(n.leaves) == 2]
            other = self._swapped(
                other, *min(twigs, key=lambda pair: pair[0].merit - pair[1].merit)
            )
        return _better(tree, self._refined(other))

    def _refined(self, node: Node) -> Node:
        """Move each cut to where it sends rows to the side that predicts them better."""
        if not node.children:
            return node
        left, right = (self._errors(child, node.rows) for child in node.children)
        gains = np.zeros((len(self._bins), 1))
        gains[node.rows, 0] = right - left
        sums = _histograms(self._bins, gains, node.rows, self._width)[..., 0].cumsum(axis=1)
        feature, place = divmod(int((sums - self._costs[:, None]).round(9).argmax()), self._width)
        if (feature, place) != (node.feature, node.bin):
            node = _better(node, self._routed(node._replace(feature=feature, bin=place), node.rows))
        return self._joined(node, tuple(map(self._refined, node.children)))

    def _errors(self, node: Node, rows: np.ndarray) -> np.ndarray:
        """Return each row's squared error if it were sent to this node."""
        if not node.children:
            return np.square(self._targets[rows] - node.mean).sum(axis=1)
        errors, is_left = np.empty(len(rows)), self._bins[rows, node.feature] <= node.bin
        for child, side in zip(node.children, (is_left, ~is_left), strict=True):
            errors[side] = self._errors(child, rows[side])
        return errors

    def _improved(self, node: Node) -> Node:
        """From the top down, grow each branch again under other first cuts, and keep the best."""
        if (leaves := len(node.leaves)) < 3:
            return node
        for cut in self._cuts(node, _RIVALS):
            node = _better(node, self._refined(self._grown(cut, leaves)))
        return self._refined(self._joined(node, tuple(map(self._improved, node.children))))


_LEAF = Node(np.empty(0, int), np.empty(0), 0.0)


def _better(first: Node, second: Node) -> Node:
    return second if second.merit > first.merit + 1e-9 else first


@compiled()
def _sum(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    total = np.zeros(values.shape[1])
    for row in rows:
        for k in range(values.shape[1]):
            total[k] += values[row, k]
    return total


@compiled()
def _histograms(bins: np.ndarray, values: np.ndarray, rows: np.ndarray, width: int) -> np.ndarray:
    """Sum these rows' values in each bin of each feature."""
    sums = np.zeros((bins.shape[1], width, values.shape[1]))
    for row in rows.astype(np.uint64):
        for feature in range(np.uint64(bins.shape[1])):
            place = bins[row, feature]
            for k in range(np.uint64(values.shape[1])):
                sums[feature, place, k] += values[row, k]
    return sums


@compiled()
def _merits(sums: np.ndarray, min_leaf: int) -> np.ndarray:
    """Return what the two sides of each cut explain. `sums` has rows, real rows, then targets."""
    merits, totals = np.full(sums.shape[:2], -np.inf), sums[0].sum(axis=0)
    for feature in range(len(sums)):
        left = np.zeros(len(totals))
        for place in range(sums.shape[1]):
            below = above = 0.0
            for k in range(len(totals)):
                left[k] += sums[feature, place, k]
                below += (k > 1) * left[k] ** 2
                above += (k > 1) * (totals[k] - left[k]) ** 2
            if min_leaf <= left[1] <= totals[1] - min_leaf:
                merits[feature, place] = below / left[0] + above / (totals[0] - left[0])
    return merits
