"""The compiled engine that grows every tree, and predicts with it.

For a single tree, cases are sorted once by each feature and stay sorted as nodes split, so a node
costs one pass over its cases. That pass advances all features side by side, which leaves the
processor no branch to guess. A forest's trees try random cuts, and need no order.

The criteria share this file with the builder because numba's cache does not notice a change to a
function in another file.
"""

from collections.abc import Iterable
from math import log2
from typing import NamedTuple

import numpy as np

from lidc_cad.models.tree import LEAF, Tree
from lidc_cad.runtime.compiling import compiled

GAIN, GAIN_RATIO, C45 = range(3)

# Gains closer than this, in bits, are equal, and the first feature and lowest threshold win.
_TOLERANCE = 1e-9
# C4.5's own tolerances, as in Weka's J48.
C45_TOLERANCE, _C45_MIN_GAP, _C45_GAIN_SLACK = 1e-6, 1e-5, 1e-3

# The rows of `cuts`: for each feature, the gain in bits (or 0), the cases below, and the threshold.
_GAIN, _SIZE, _THRESHOLD = range(3)


class _Limits(NamedTuple):
    criterion: int
    min_split: int
    min_leaf: int
    tries: int = 0  # random cuts a node; 0 for the best of all cuts
    seed: int = 0


class _Labels(NamedTuple):
    """The cases' distributions. Where they are whole numbers of some unit, so is every sum."""

    weights: np.ndarray  # (cases, classes)
    unit: float  # the weight of one case
    # These are empty unless the weights are whole.
    whole: np.ndarray  # the weights as integers
    x_log_x: np.ndarray  # x log2 x, up to the weight of all cases
    classes: np.ndarray  # each case's class, if every case has only one


def grow(X: np.ndarray, shares: np.ndarray, criterion: int, min_split: int, min_leaf: int) -> Tree:
    """Grow a tree on (n, features) values and (n, classes) distributions."""
    columns = _columns(X)
    order = np.argsort(columns, axis=1)
    return _grown(columns, order, _labels(shares), _Limits(criterion, min_split, min_leaf))


def grow_forest(
    X: np.ndarray, shares: np.ndarray, min_leaf: int, tries: int, seeds: Iterable[int]
) -> list[Tree]:
    """Grow a tree for each seed. A node takes the best of `tries` features, each cut at random."""
    columns, labels, order = _columns(X), _labels(shares), np.arange(len(X))[None]
    return [_grown(columns, order, labels, _Limits(GAIN, 2, min_leaf, tries, s)) for s in seeds]


def predict(tree: Tree, X: np.ndarray, roots: Iterable[int] = (0,)) -> np.ndarray:
    """Return the distribution of the leaf that each row reaches; from several roots, their mean."""
    rows, starts = np.require(X, np.float64, ["C", "W"]), np.array(roots, np.int64)
    return _leaf_shares(*tree, rows, starts) / len(starts)


@compiled(boundscheck=True)  # the tree may come from a damaged file
def _leaf_shares(
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    cases: np.ndarray,
    counts: np.ndarray,
    X: np.ndarray,
    roots: np.ndarray,
) -> np.ndarray:
    sums = np.zeros((len(X), counts.shape[1]))
    for root in roots:
        for row in range(len(X)):
            node = root
            while feature[node] != LEAF:
                node = left[node] if X[row, feature[node]] <= threshold[node] else right[node]
            for k in range(counts.shape[1]):
                sums[row, k] += counts[node, k] / cases[node]
    return sums


def _columns(X: np.ndarray) -> np.ndarray:
    return np.require(X.T, np.float64, ["C", "W"])  # any other kind would compile a second version


def _grown(columns: np.ndarray, order: np.ndarray, labels: _Labels, limits: _Limits) -> Tree:
    tree = Tree.empty(2 * max(order.shape[1] // limits.min_leaf, 1), labels.weights.shape[1])
    nodes = _grow(tree, columns, order, labels, *map(int, limits))
    tree = Tree(*(array[:nodes].copy() for array in tree))
    return tree._replace(counts=tree.counts / labels.unit)


def _labels(shares: np.ndarray) -> _Labels:
    """Count in whole units where that is exact, so that a look-up can replace each logarithm."""
    shares = np.array(shares, np.float64, order="C")
    for unit in (1.0, 12.0):  # hard labels; shares of up to four readers
        whole = np.rint(shares * unit)
        if np.abs(shares * unit - whole).max() < 1e-12:
            x = np.arange(len(shares) * unit + 1)
            classes = (whole.argmax(axis=1) if unit == 1 else np.empty(0)).astype(np.uint32)
            return _Labels(whole, unit, whole.astype(np.uint32), x * np.log2(x.clip(1)), classes)
    return _Labels(shares, 1.0, np.empty((0, 0), np.uint32), np.empty(0), np.empty(0, np.uint32))


@compiled()
def _grow(
    tree: Tree,
    columns: np.ndarray,
    order: np.ndarray,
    labels: _Labels,
    criterion: int,
    min_split: int,
    min_leaf: int,
    tries: int,
    seed: int,
) -> int:
    """Fill `tree` breadth first, and return how many nodes it has."""
    n_features, n_cases = columns.shape
    first_case, side = np.zeros((2, len(tree.feature)), np.int64)
    cuts, goes_right = np.empty((3, n_features)), np.empty(n_cases, np.uint32)
    np.random.seed(seed)  # noqa: NPY002  (numba's own generator, which each thread has one of)
    # Each feature's cases in order, and their values. Children go to the other of the two sides.
    cases = np.empty((2, n_cases, len(order)), np.uint32)
    values, class_terms = np.empty((2, n_cases, len(order))), np.empty((n_cases, len(order)))
    for position in range(n_cases):
        for feature in range(len(order)):
            cases[0, position, feature] = case = order[feature, position]
            values[0, position, feature] = columns[feature, case]

    tree.cases[0] = n_cases
    for case in range(n_cases):
        for k in range(tree.counts.shape[1]):
            tree.counts[0, k] += labels.weights[case, k]
    node, nodes = -1, 1
    while (node := node + 1) < nodes:
        start, n, counts = first_case[node], tree.cases[node], tree.counts[node]
        least = _c45_least_branch(n, len(counts), min_leaf) if criterion == C45 else min_leaf
        if n < max(min_split, 2 * least) or _is_pure(counts):
            continue
        own_cases, own_values = (
            cases[side[node], start : start + n],
            values[side[node], start : start + n],
        )
        if tries:
            _random_cuts(columns, own_cases.reshape(-1), labels, counts, least, tries, cuts)
        else:
            _class_terms(own_cases[: n - least], labels, counts, class_terms)
            _best_cuts(own_values, class_terms, labels, criterion, least, cuts)
        feature = _choose_feature(cuts[_GAIN], cuts[_SIZE], n, criterion)
        if feature == LEAF:
            continue

        size, threshold = int(cuts[_SIZE, feature]), cuts[_THRESHOLD, feature]
        tree.feature[node], tree.threshold[node] = feature, threshold
        tree.left[node], tree.right[node] = nodes, nodes + 1
        first_case[nodes], tree.cases[nodes] = start, size
        first_case[nodes + 1], tree.cases[nodes + 1] = start + size, n - size
        side[nodes] = side[nodes + 1] = other = 1 - side[node]
        for case in own_cases[:, 0]:
            goes_right[case] = is_right = columns[feature, case] > threshold
            for k in range(np.uint64(len(counts))):
                tree.counts[nodes + is_right, k] += labels.weights[case, k]
        nodes += 2
        if max(size, n - size) >= max(min_split, 2 * min_leaf):  # or both children are leaves
            _partition(
                own_cases, own_values, goes_right, size, cases[other, start:], values[other, start:]
            )
    if criterion == C45:
        _lower_thresholds(tree, columns, order)
    return nodes


@compiled()
def _partition(
    cases: np.ndarray,
    values: np.ndarray,
    goes_right: np.ndarray,
    size: int,
    new_cases: np.ndarray,
    new_values: np.ndarray,
) -> None:
    """Copy each column with its `size` left cases first, keeping both sides sorted."""
    n, width = np.uint64(len(cases)), np.uint64(cases.shape[1])
    places = np.empty((2, width), np.uint32)
    for feature in range(width):
        places[0, feature], places[1, feature] = feature, size * width + feature
    flat_cases, flat_values = new_cases.reshape(-1), new_values.reshape(-1)
    for position in range(n):
        for feature in range(width):
            case = cases[position, feature]
            child = goes_right[case]
            place = places[child, feature]
            flat_cases[place], flat_values[place] = case, values[position, feature]
            places[child, feature] = place + width


@compiled()
def _class_terms(cases: np.ndarray, labels: _Labels, counts: np.ndarray, out: np.ndarray) -> None:
    """Return what the classes add to the gain, times the node's mass, of a cut after each case.

    `cases` and `out` are (n, features). A class with `total` in the node, of which `moved` lies
    left of the cut, adds f(moved) + f(total - moved) - f(total), where f(x) is x log2 x.
    """
    table, whole, classes = labels.x_log_x, labels.whole, labels.classes
    if not len(table):
        _class_terms_by_logarithms(cases, labels, counts, out)
        return
    # Indices are unsigned and no row is sliced out, as either would cost more than the sums.
    n, width, n_classes = np.uint64(len(cases)), np.uint64(cases.shape[1]), np.uint64(len(counts))
    # With whole weights, all of the node's terms fit in a list, and each feature keeps its place.
    listed = np.empty(int(counts.sum()) + len(counts))
    places, start = np.empty((cases.shape[1], len(counts)), np.uint32), 0
    for k in range(n_classes):
        for feature in range(width):
            places[feature, k] = start
        for moved in range(int(counts[k]) + 1):
            listed[start + moved] = _class_term(float(moved), counts[k], table)
        start += int(counts[k]) + 1

    if len(classes):  # only one class's term changes with each case
        sums = np.zeros(cases.shape[1])
        for at in range(len(listed) - 1):
            listed[at] = listed[at + 1] - listed[at]
        for position in range(n):
            for feature in range(width):
                own = classes[cases[position, feature]]
                place = places[feature, own]
                places[feature, own] = place + np.uint32(1)
                sums[feature] = out[position, feature] = sums[feature] + listed[place]
    else:
        for position in range(n):
            for feature in range(width):
                case, total = cases[position, feature], 0.0
                for k in range(n_classes):
                    places[feature, k] = place = np.uint32(places[feature, k] + whole[case, k])
                    total += listed[place]
                out[position, feature] = total


@compiled()
def _class_terms_by_logarithms(
    cases: np.ndarray, labels: _Labels, counts: np.ndarray, out: np.ndarray
) -> None:
    weights, left, terms = labels.weights, np.empty(len(counts)), np.empty(len(counts))
    unmoved = 0.0
    for count in counts:
        unmoved += _x_log_x(count)
    for feature in range(cases.shape[1]):
        for k in range(len(counts)):
            left[k], terms[k] = 0.0, _x_log_x(counts[k])
        for position in range(len(cases)):
            total = -unmoved
            for k in range(len(counts)):
                if weights[cases[position, feature], k]:
                    left[k] += weights[cases[position, feature], k]
                    terms[k] = _x_log_x(left[k]) + _x_log_x(counts[k] - left[k])
                total += terms[k]
            out[position, feature] = total


@compiled(error_model="numpy")
def _best_cuts(
    values: np.ndarray,
    class_terms: np.ndarray,
    labels: _Labels,
    criterion: int,
    least: int,
    cuts: np.ndarray,
) -> None:
    """Find each feature's best cut. `values` is (n, features), with each column sorted."""
    n, width, unit, table = len(values), np.uint64(values.shape[1]), labels.unit, labels.x_log_x
    gap, mass = _C45_MIN_GAP if criterion == C45 else 0.0, n * unit
    tolerance = mass * (C45_TOLERANCE if criterion == C45 else _TOLERANCE)
    best_scores, best_sizes = np.zeros(values.shape[1]), np.ones(values.shape[1])
    tried = np.zeros(values.shape[1])
    for size in range(least, n - least + 1):
        split_information = -_class_term(size * unit, mass, table)
        scale = mass / split_information if criterion == GAIN_RATIO else 1.0
        below, above = np.uint64(size - 1), np.uint64(size)
        for feature in range(width):
            is_cut = values[below, feature] + gap < values[above, feature]
            gain, best = class_terms[below, feature] + split_information, best_scores[feature]
            is_better = is_cut & (gain > tolerance) & (gain * scale > best + tolerance)
            tried[feature] += is_cut
            best_scores[feature] = gain * scale if is_better else best
            best_sizes[feature] = size if is_better else best_sizes[feature]

    for feature in range(width):
        size, gain = int(best_sizes[feature]), 0.0
        if best_scores[feature]:
            gain = class_terms[size - 1, feature] - _class_term(size * unit, mass, table)
        if criterion == C45 and gain:
            gain -= log2(tried[feature])  # the MDL charge for naming one of the thresholds
        low, high = values[size - 1, feature], values[size, feature]
        middle = low / 2 + high / 2
        cuts[_GAIN, feature], cuts[_SIZE, feature] = gain / mass, size
        cuts[_THRESHOLD, feature] = middle if low <= middle < high else low


@compiled()
def _lower_thresholds(tree: Tree, columns: np.ndarray, order: np.ndarray) -> None:
    """C4.5 quotes the highest training value, of any case, that is not above the midpoint."""
    for node, feature in enumerate(tree.feature):
        if feature != LEAF:
            limit = tree.threshold[node] + C45_TOLERANCE  # a value at the midpoint can round up
            low, high = 0, order.shape[1]
            while high - low > 1:
                middle = (low + high) // 2
                is_within = columns[feature, order[feature, middle]] <= limit
                low, high = (middle, high) if is_within else (low, middle)
            tree.threshold[node] = columns[feature, order[feature, low]]


@compiled()
def _random_cuts(
    columns: np.ndarray,
    cases: np.ndarray,
    labels: _Labels,
    counts: np.ndarray,
    least: int,
    tries: int,
    cuts: np.ndarray,
) -> None:
    """Cut `tries` random features, each at a random point between its lowest and highest value.

    Further features are tried only until some cut leaves enough cases on both sides.
    """
    dense, unit, table = labels.weights, labels.unit, labels.x_log_x
    n, n_features = len(cases), len(columns)
    # Copied side by side, the node's labels can be summed by a loop that vectorises.
    shares, values = np.empty((len(counts), n)), np.empty(n)
    for k in range(np.uint64(len(counts))):
        for position in range(np.uint64(n)):
            shares[k, position] = dense[cases[position], k]
    features = np.arange(n_features)
    for feature in features:
        cuts[_GAIN, feature] = 0.0

    found = False
    for turn in range(n_features):
        if found and turn >= tries:
            break
        drawn = turn + int(np.random.random() * (n_features - turn))  # noqa: NPY002
        feature, features[drawn] = features[drawn], features[turn]
        low, high = _gather(columns, feature, cases, values)
        threshold = low + np.random.random() * (high - low)  # noqa: NPY002
        size = 0
        for position in range(n):
            values[position] = is_left = values[position] <= threshold
            size += is_left
        if not least <= size <= n - least:
            continue
        found = True
        gain = -_class_term(size * unit, n * unit, table)
        for k, total in enumerate(counts):
            if total:
                gain += _class_term(_dot(shares, k, values), total, table)
        cuts[_GAIN, feature], cuts[_SIZE, feature] = gain / (n * unit), size
        cuts[_THRESHOLD, feature] = threshold


@compiled(fastmath={"nnan", "nsz"})
def _gather(
    columns: np.ndarray, feature: int, cases: np.ndarray, values: np.ndarray
) -> tuple[float, float]:
    """Copy the cases' values of a feature, and give the lowest and highest."""
    column, half = np.uint64(feature), np.uint64((len(cases) + 1) // 2)
    other, low, high = np.uint64(len(cases)) - half, np.inf, -np.inf
    for position in range(half):  # two at a time, which halves the waits for `low` and `high`
        values[position] = first = columns[column, cases[position]]
        values[other + position] = second = columns[column, cases[other + position]]
        low, high = min(low, min(first, second)), max(high, max(first, second))
    return low, high


# Sums of whole weights are exact in any order, and others differ far below the tolerance.
@compiled(fastmath={"reassoc"})
def _dot(shares: np.ndarray, k: int, is_left: np.ndarray) -> float:
    total = 0.0
    for position in range(len(is_left)):
        total += shares[np.uint64(k), position] * is_left[position]
    return total


@compiled()
def _choose_feature(gains: np.ndarray, sizes: np.ndarray, n: int, criterion: int) -> int:
    """Take the highest gain or gain ratio; C4.5 looks only at gains of at least the average."""
    tolerance = C45_TOLERANCE if criterion == C45 else _TOLERANCE
    best, best_score = LEAF, 0.0
    if criterion == GAIN:
        for feature in range(len(gains)):
            if gains[feature] > best_score + tolerance:
                best, best_score = feature, gains[feature]
        return best
    total, useful = 0.0, 0
    for gain in gains:
        if gain > tolerance:
            total, useful = total + gain, useful + 1
    floor = total / useful - _C45_GAIN_SLACK if criterion == C45 and useful else 0.0
    for feature, gain in enumerate(gains):
        if gain > tolerance and gain >= floor:
            share = sizes[feature] / n
            score = gain / (-share * log2(share) - (1 - share) * log2(1 - share))
            if score > best_score + tolerance:
                best, best_score = feature, score
    return best


@compiled()
def _c45_least_branch(n: int, n_classes: int, min_leaf: int) -> int:
    """Return the fewest cases that C4.5 allows on either side of a cut.

    A branch needs a tenth of the cases that an average class has, or 25 if that is fewer.
    """
    tenth = -(-n // (10 * n_classes))
    return max(min_leaf, min(tenth, 25))


@compiled()
def _is_pure(counts: np.ndarray) -> bool:
    present = 0
    for count in counts:
        present += count > 0
    return present == 1


@compiled()
def _class_term(part: float, total: float, table: np.ndarray) -> float:
    """Return minus `total` times the entropy, in bits, of splitting `part` off it."""
    if len(table):
        return table[np.uint32(part)] + table[np.uint32(total - part)] - table[np.uint32(total)]
    return _x_log_x(part) + _x_log_x(total - part) - _x_log_x(total)


@compiled()
def _x_log_x(x: float) -> float:
    return x * log2(x) if x > 0 else 0.0
