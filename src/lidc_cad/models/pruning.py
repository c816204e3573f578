"""C4.5's pessimistic pruning, with subtree raising."""

from math import sqrt
from statistics import NormalDist

import numpy as np

from lidc_cad.models.tree import LEAF, Tree
from lidc_cad.runtime.compiling import compiled

# The simpler tree wins unless it is worse by more than this many estimated errors.
_SLACK = 0.1 + 1e-6


@compiled()
def collapse(tree: Tree) -> None:
    """Turn each subtree that corrects no training error into a leaf, in place."""
    errors = np.empty(len(tree.feature))
    for node in range(len(errors) - 1, -1, -1):  # children follow their parents
        errors[node] = as_leaf = tree.cases[node] - tree.counts[node].max()
        if tree.feature[node] != LEAF:
            errors[node] = errors[tree.left[node]] + errors[tree.right[node]]
            if errors[node] >= as_leaf:
                tree.feature[node] = LEAF


def prune(tree: Tree, X: np.ndarray, classes: np.ndarray, confidence: float) -> None:
    """Replace each subtree by a leaf or by its larger branch if that looks no worse, in place."""
    z = NormalDist().inv_cdf(1 - confidence)
    X = np.require(X, np.float64, ["C", "W"])
    _prune(tree, X, classes.astype(np.int64), np.arange(len(X)), float(confidence), z)


@compiled()
def _prune(
    tree: Tree, X: np.ndarray, classes: np.ndarray, cases: np.ndarray, confidence: float, z: float
) -> None:
    nodes = len(tree.feature)
    first_case, errors = np.zeros(nodes, np.int64), np.zeros(nodes)
    stack, opened = np.zeros(nodes + 1, np.int64), np.zeros(nodes, np.bool_)
    grown = np.full(tree.counts.shape, -1.0)
    height = 1
    while height:
        node = stack[height - 1]
        here = cases[first_case[node] : first_case[node] + tree.cases[node]]
        left, right = tree.left[node], tree.right[node]
        if not opened[node]:
            # Raising a branch sends it new cases, so each visit counts them afresh.
            for k in range(tree.counts.shape[1]):
                tree.counts[node, k] = 0
            for case in here:
                tree.counts[node, classes[case]] += 1
            if tree.feature[node] != LEAF:
                size = _split(here, X, tree.feature[node], tree.threshold[node])
                first_case[left], tree.cases[left] = first_case[node], size
                first_case[right], tree.cases[right] = first_case[node] + size, len(here) - size
                stack[height], stack[height + 1] = left, right
                opened[node], height = True, height + 2
                continue

        opened[node] = False
        errors[node] = _estimated_errors(tree.counts[node], confidence, z)
        if tree.feature[node] != LEAF:
            larger, smaller = (
                (left, right) if tree.cases[left] > tree.cases[right] else (right, left)
            )
            as_tree = errors[left] + errors[right]
            moved = cases[first_case[smaller] : first_case[smaller] + tree.cases[smaller]]
            as_branch = errors[larger]
            for leaf in _add_cases(tree, larger, X, classes, moved, grown):
                as_branch += _estimated_errors(grown[leaf], confidence, z) - errors[leaf]
                grown[leaf] = -1
            if errors[node] <= min(as_tree, as_branch) + _SLACK:
                tree.feature[node] = LEAF
            elif as_branch <= as_tree + _SLACK:
                tree.feature[node] = tree.feature[larger]
                tree.threshold[node] = tree.threshold[larger]
                tree.left[node], tree.right[node] = tree.left[larger], tree.right[larger]
                continue
            else:
                errors[node] = as_tree
        height -= 1


@compiled()
def _split(cases: np.ndarray, X: np.ndarray, feature: int, threshold: float) -> int:
    """Move the cases that go left to the front, and count them."""
    size = 0
    for position in range(len(cases)):
        case = cases[position]  # always swapping spares a branch that cannot be foreseen
        cases[position], cases[size] = cases[size], case
        size += X[case, feature] <= threshold
    return size


@compiled()
def _add_cases(
    tree: Tree, root: int, X: np.ndarray, classes: np.ndarray, cases: np.ndarray, grown: np.ndarray
) -> np.ndarray:
    """Return the leaves under `root` that further `cases` reach, with their new counts in `grown`.

    The rows of `grown` are -1 for all other leaves.
    """
    leaves, found = np.empty(len(cases), np.int64), 0
    for case in cases:
        node = root
        while tree.feature[node] != LEAF:
            goes_left = X[case, tree.feature[node]] <= tree.threshold[node]
            node = tree.left[node] if goes_left else tree.right[node]
        if grown[node, 0] < 0:
            leaves[found], found = node, found + 1
            for k in range(grown.shape[1]):
                grown[node, k] = tree.counts[node, k]
        grown[node, classes[case]] += 1
    return leaves[:found]


@compiled()
def _estimated_errors(counts: np.ndarray, confidence: float, z: float) -> float:
    """Return the upper confidence limit on the number of errors at a leaf."""
    n = majority = 0.0
    for count in counts:
        n, majority = n + count, max(majority, count)
    if majority == n:
        return n * (1 - confidence ** (1 / n)) if n else 0.0
    rate = (n - majority + 0.5) / n  # Wilson's limit, with a continuity correction
    spread = z * sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2))
    return n * (rate + z**2 / (2 * n) + spread) / (1 + z**2 / n)
