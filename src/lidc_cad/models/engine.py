"""The compiled engine that grows every tree.

Cases are sorted once by each feature and stay sorted as nodes split, so a node costs one pass
over its cases for each feature. The criteria share this file with the builder because numba's
cache does not notice a change to a function in another file.
"""

from math import log2
from typing import NamedTuple

import numpy as np
from numba import njit

from lidc_cad.models.tree import LEAF, Tree

GAIN, GAIN_RATIO, C45 = range(3)

# Gains closer than this, in bits, are equal, and the first feature and lowest threshold win.
_TOLERANCE = 1e-9
# C4.5's own tolerances, as in Weka's J48.
C45_TOLERANCE, _C45_MIN_GAP, _C45_GAIN_SLACK = 1e-6, 1e-5, 1e-3


class _Labels(NamedTuple):
    """Distributions without their zeros: case i owns the entries `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    classes: np.ndarray
    weights: np.ndarray
    unit: float  # the weight of one case
    x_log_x: np.ndarray  # x log2 x for whole x; empty if the weights are not whole


def grow(X: np.ndarray, shares: np.ndarray, criterion: int, min_split: int, min_leaf: int) -> Tree:
    """Grow a tree on (n, features) values and (n, classes) distributions."""
    columns = np.ascontiguousarray(X.T, dtype=np.float64)
    if not columns.flags.writeable:
        columns = columns.copy()  # read-only arrays would compile a second version
    order = np.argsort(columns, axis=1).astype(np.uint32)
    labels = _sparse_labels(shares)
    most_nodes = 2 * max(len(X) // min_leaf, 1)
    tree = Tree.empty(most_nodes, shares.shape[1])
    nodes = _grow(tree, columns, order, labels, criterion, int(min_split), int(min_leaf))
    tree = Tree(*(array[:nodes].copy() for array in tree))
    return tree._replace(counts=tree.counts / labels.unit)


def _sparse_labels(shares: np.ndarray) -> _Labels:
    """Count in whole units where that is exact, so that a look-up can replace each logarithm."""
    cases, classes = shares.nonzero()
    starts = np.searchsorted(cases, np.arange(len(shares) + 1)).astype(np.uint32)
    weights = shares[cases, classes].astype(np.float64)
    classes = classes.astype(np.uint32)
    for unit in (1.0, 12.0):  # hard labels; shares of up to four readers
        whole = np.rint(weights * unit)
        if np.abs(weights * unit - whole).max() < 1e-12:
            x = np.arange(len(shares) * unit + 1)
            return _Labels(starts, classes, whole, unit, x * np.log2(np.maximum(x, 1)))
    return _Labels(starts, classes, weights, 1.0, np.empty(0))


@njit(cache=True, nogil=True)
def _grow(
    tree: Tree,
    columns: np.ndarray,
    order: np.ndarray,
    labels: _Labels,
    criterion: int,
    min_split: int,
    min_leaf: int,
) -> int:
    """Fill `tree` breadth first, and return how many nodes it has."""
    n_features, n_cases = columns.shape
    first_case = np.zeros(len(tree.feature), np.int64)
    gains, sizes = np.empty(n_features), np.empty(n_features, np.int64)
    goes_left, spare = np.empty(n_cases, np.bool_), np.empty(n_cases, np.uint32)
    tree.cases[0] = n_cases
    node, nodes = -1, 1
    while (node := node + 1) < nodes:
        start, n, counts = first_case[node], tree.cases[node], tree.counts[node]
        for case in order[0, start : start + n]:
            for entry in range(labels.starts[case], labels.starts[case + 1]):
                counts[labels.classes[entry]] += labels.weights[entry]
        least = _c45_least_branch(n, len(counts), min_leaf) if criterion == C45 else min_leaf
        if n < max(min_split, 2 * least) or _is_pure(counts):
            continue

        _best_cuts(columns, order, start, n, labels, counts, criterion, least, gains, sizes)
        feature = _choose_feature(gains, sizes, n, criterion)
        if feature == LEAF:
            continue
        size, cases = sizes[feature], order[feature, start : start + n]
        below, above = columns[feature, cases[size - 1]], columns[feature, cases[size]]
        middle = below / 2 + above / 2
        tree.feature[node] = feature
        tree.threshold[node] = middle if below <= middle < above else below
        tree.left[node], tree.right[node] = nodes, nodes + 1
        first_case[nodes], tree.cases[nodes] = start, size
        first_case[nodes + 1], tree.cases[nodes + 1] = start + size, n - size
        nodes += 2

        for position in range(n):
            goes_left[cases[position]] = position < size
        for other in range(n_features):
            _partition(order[other, start : start + n], goes_left, spare)
    return nodes


@njit(cache=True, nogil=True)
def _partition(cases: np.ndarray, goes_left: np.ndarray, spare: np.ndarray) -> None:
    """Move the left child's cases to the front, keeping both sides sorted."""
    left = right = np.uint64(0)
    for case in cases:
        # Writing to both sides avoids a branch that the processor cannot predict.
        cases[left] = spare[right] = case
        left += np.uint64(goes_left[case])
        right += np.uint64(not goes_left[case])
    for position in range(right):
        cases[left + position] = spare[position]


@njit(cache=True, nogil=True)
def _best_cuts(
    columns: np.ndarray,
    order: np.ndarray,
    start: int,
    n: int,
    labels: _Labels,
    counts: np.ndarray,
    criterion: int,
    least: int,
    gains: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Find each feature's best cut: its gain in bits (or 0) and the number of cases below it."""
    starts, classes, weights, unit, table = labels
    gap = _C45_MIN_GAP if criterion == C45 else 0.0
    mass = n * unit
    tolerance = mass * (C45_TOLERANCE if criterion == C45 else _TOLERANCE)
    # Times the node's mass, a cut's gain is the change in its class terms less its size term.
    size_terms = np.empty(n)
    for size in range(n):
        size_terms[size] = _x_log_x(size * unit, table) + _x_log_x((n - size) * unit, table)
    left, terms = np.empty(len(counts)), np.empty(len(counts))

    for feature in range(len(columns)):
        values, cases = columns[feature], order[feature, start : start + n]
        for k in range(len(counts)):
            left[k], terms[k] = 0.0, _x_log_x(counts[k], table)
        change, best_score, best_gain, best_size, cuts = size_terms[0], 0.0, 0.0, 0, 0
        for size in range(np.uint64(1), np.uint64(n - least + 1)):
            case = cases[size - np.uint64(1)]
            for entry in range(starts[case], starts[case + np.uint32(1)]):
                c = classes[entry]
                left[c] += weights[entry]
                term = _x_log_x(left[c], table) + _x_log_x(counts[c] - left[c], table)
                change += term - terms[c]
                terms[c] = term
            if size >= least and values[case] + gap < values[cases[size]]:
                cuts += 1
                score = gain = change - size_terms[size]
                if criterion == GAIN_RATIO and gain > tolerance:
                    score = gain * mass / (size_terms[0] - size_terms[size])
                if score > best_score + tolerance:
                    best_score, best_gain, best_size = score, gain, int(size)
        gains[feature], sizes[feature] = best_gain / mass, best_size
        if criterion == C45 and cuts:
            gains[feature] -= log2(cuts) / n  # the MDL charge for naming one of the thresholds


@njit(cache=True, nogil=True)
def _choose_feature(gains: np.ndarray, sizes: np.ndarray, n: int, criterion: int) -> int:
    """Take the highest gain or gain ratio; C4.5 looks only at gains of at least the average."""
    tolerance = C45_TOLERANCE if criterion == C45 else _TOLERANCE
    total, useful = 0.0, 0
    for gain in gains:
        if gain > tolerance:
            total, useful = total + gain, useful + 1
    floor = total / useful - _C45_GAIN_SLACK if criterion == C45 and useful else 0.0
    best, best_score = LEAF, 0.0
    for feature, gain in enumerate(gains):
        if gain > tolerance and gain >= floor:
            share = sizes[feature] / n
            split_bits = -share * log2(share) - (1 - share) * log2(1 - share)
            score = gain if criterion == GAIN else gain / split_bits
            if score > best_score + tolerance:
                best, best_score = feature, score
    return best


@njit(cache=True, nogil=True)
def _c45_least_branch(n: int, n_classes: int, min_leaf: int) -> int:
    """A branch needs a tenth of the cases that an average class has, or 25 if that is fewer."""
    tenth = -(-n // (10 * n_classes))
    return max(min_leaf, min(tenth, 25))


@njit(cache=True, nogil=True)
def _is_pure(counts: np.ndarray) -> bool:
    present = 0
    for count in counts:
        present += count > 0
    return present == 1


@njit(cache=True, nogil=True)
def _x_log_x(x: float, table: np.ndarray) -> float:
    if len(table):
        return table[np.uint32(x)]
    return x * log2(x) if x > 0 else 0.0
