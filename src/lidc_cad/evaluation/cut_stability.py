"""Whether a tree's cuts come back when it is fitted again on other patients."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.evaluation.fitting import fit
from lidc_cad.evaluation.training_set import TrainingSet
from lidc_cad.models.tree import LEAF, Tree
from lidc_cad.runtime.processes import in_processes
from lidc_cad.settings.models import Model

RESAMPLES = 20
ALIKE = 0.8  # the correlation between two cuts' answers at which they count as the same


def resampled_trees(model: Model, data: TrainingSet, seed: int, threads: int) -> list[Tree]:
    """Fit on random halves of the patients, which vary as much as bootstrap resamples do.

    Unlike those, they hold no case twice, which would mislead the search for near neighbours.
    """
    patient = pd.factorize(data.nodules.ids["patient_id"], sort=True)[0]
    rng, count = np.random.default_rng(seed), patient.max() + 1
    halves = (rng.permutation(count)[patient] < count / 2 for _ in range(RESAMPLES))
    tasks = [partial(_tree, model, data, half, seed + at) for at, half in enumerate(halves)]
    return list(filter(None, in_processes(tasks, threads, "resampling")))


def _tree(model: Model, data: TrainingSet, training: np.ndarray, seed: int) -> Tree | None:
    try:
        return fit(model, data, training, seed).tree()
    except InputError:  # half of a small cohort may be too few for the model's filters or label
        return None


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
