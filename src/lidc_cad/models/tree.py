"""A fitted tree: a few flat arrays."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

LEAF = -1


class Tree(NamedTuple):
    """One entry a node, the root first. A case goes left if its value is at most the threshold."""

    feature: np.ndarray  # LEAF for a leaf
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    cases: np.ndarray  # how many training cases reach the node
    counts: np.ndarray  # (nodes, classes): the sum of those cases' distributions

    @classmethod
    def empty(cls, nodes: int, classes: int) -> "Tree":
        feature, left, right = np.full((3, nodes), LEAF, np.int64)
        cases = np.zeros(nodes, np.int64)
        return cls(feature, np.zeros(nodes), left, right, cases, np.zeros((nodes, classes)))

    @property
    def shares(self) -> np.ndarray:
        """Each node's distribution: the mean of its cases' distributions."""
        return self.counts / self.cases[:, None]

    @classmethod
    def joined(cls, trees: Sequence["Tree"]) -> tuple["Tree", np.ndarray]:
        """Put a forest in one set of arrays, and give each tree's root."""
        sizes = [len(tree.feature) for tree in trees]
        roots = np.cumsum(sizes) - sizes
        forest = cls(*map(np.concatenate, zip(*trees, strict=True)))
        shift = np.where(forest.feature == LEAF, 0, roots.repeat(sizes))
        return forest._replace(left=forest.left + shift, right=forest.right + shift), roots

    def path(self, row: np.ndarray) -> list[int]:
        """Return the nodes that one row passes, from the root to its leaf."""
        nodes = [0]
        while (feature := self.feature[at := nodes[-1]]) != LEAF:
            nodes.append(
                int(self.left[at] if row[feature] <= self.threshold[at] else self.right[at])
            )
        return nodes

    def leaves(self, X: np.ndarray) -> np.ndarray:
        """Return the leaf that each row reaches."""
        nodes = np.zeros(len(X), np.int64)
        while len(rows := np.flatnonzero(self.feature[nodes] != LEAF)):
            at = nodes[rows]
            is_left = X[rows, self.feature[at]] <= self.threshold[at]
            nodes[rows] = np.where(is_left, self.left[at], self.right[at])
        return nodes

    def without_orphans(self) -> "Tree":
        """Drop the nodes that pruning has cut off."""
        reached, children = [0], np.column_stack([self.feature, self.left, self.right]).tolist()
        for node in reached:
            if children[node][0] != LEAF:
                reached += children[node][1:]
        rows = np.array(reached)
        number = np.zeros(len(self.feature), np.int64)
        number[rows] = np.arange(len(rows))
        kept = Tree(*(array[rows] for array in self))
        left, right = np.where(kept.feature == LEAF, LEAF, number[[kept.left, kept.right]])
        return kept._replace(left=left, right=right)

    def importances(self, n_features: int) -> np.ndarray:
        """Return each feature's share of the entropy that the splits remove, weighted by cases."""
        shares = self.shares
        bits = -self.cases * (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)
        splits = self.feature != LEAF
        removed = bits[splits] - bits[self.left[splits]] - bits[self.right[splits]]
        totals = np.bincount(self.feature[splits], removed, minlength=n_features)
        return totals / (totals.sum() or 1.0)

    def rules(self, feature_names: Sequence[str]) -> Iterator[str]:
        """Yield a line for each branch, indented by depth. A leaf's line ends in its prediction."""
        shares = self.shares
        pending = [(0, -1, "always")]
        while pending:
            node, depth, test = pending.pop()
            line = "|   " * depth + test
            if self.feature[node] == LEAF:
                listed = ", ".join(f"{share:.2f}" for share in shares[node])
                yield f"{line}: ({listed}), n = {self.cases[node]}"
                continue
            if node:
                yield line
            name, threshold = feature_names[self.feature[node]], self.threshold[node]
            pending.append((self.right[node], depth + 1, f"{name} > {threshold:.6g}"))
            pending.append((self.left[node], depth + 1, f"{name} <= {threshold:.6g}"))
