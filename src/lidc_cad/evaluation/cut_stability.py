"""Whether a tree's cuts come back when it is fitted again on other patients."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lidc_cad.models.tree import LEAF, Tree

ALIKE = 0.8  # the correlation between two cuts' answers at which they count as the same


def cut_stability(tree: Tree, others: Sequence[Tree], X: np.ndarray) -> pd.DataFrame:
    """Return a row for each cut: the share of `others` that sort its nodules alike, anywhere.

    `same_feature` counts only cuts on its own feature, whose range is `lowest` to `highest`.
    """
    rows = []
    for node, own in _cuts_with_rows(tree, X):
        feature, threshold = tree.feature[node], tree.threshold[node]
        found, same = 0, []
        for other in others:
            features, thresholds = (each[other.feature != LEAF] for each in other[:2])
            answers = pd.DataFrame(own[:, features] <= thresholds, dtype=float)
            with np.errstate(invalid="ignore", divide="ignore"):  # a cut may not divide these
                correlations = answers.corrwith(pd.Series(own[:, feature] <= threshold)).abs()
            found += (correlations >= ALIKE).any()
            if len(alike := correlations[(correlations >= ALIKE) & (features == feature)]):
                same.append(thresholds[alike.idxmax()])
        shares = (100 * count / max(len(others), 1) for count in (found, len(same)))
        span = min(same, default=np.nan), max(same, default=np.nan)
        rows.append((feature, threshold, len(own), *shares, *span))
    columns = [
        "feature",
        "threshold",
        "nodules",
        "any_feature",
        "same_feature",
        "lowest",
        "highest",
    ]
    return pd.DataFrame(rows, columns=columns)


def _cuts_with_rows(tree: Tree, X: np.ndarray, node: int = 0) -> Iterator[tuple[int, np.ndarray]]:
    if tree.feature[node] != LEAF:
        yield node, X
        is_left = X[:, tree.feature[node]] <= tree.threshold[node]
        yield from _cuts_with_rows(tree, X[is_left], tree.left[node])
        yield from _cuts_with_rows(tree, X[~is_left], tree.right[node])
