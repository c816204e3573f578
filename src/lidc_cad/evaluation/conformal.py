"""Conformal sets: the ratings that cover a random reader's, at a chosen level.

A set holds the most probable rating, and every other whose predicted share reaches a threshold.
On an ordered scale it also holds all that lie between those, so it has no gaps.
"""

import numpy as np

from lidc_cad.nodules.labels import is_mode

LEVELS = np.arange(1, 1000) / 1000


def thresholds(
    truth: np.ndarray, predicted: np.ndarray, coverage: np.ndarray | float, ordered: bool = True
) -> np.ndarray:
    """Return the highest threshold that reaches `coverage` on these out-of-fold predictions.

    Each nodule counts once, shared among its readers. As in split conformal prediction, the level
    is raised by (n + 1) / n for the nodule to come.
    """
    scores = _scores(predicted, ordered).ravel()
    order = np.argsort(-scores, kind="stable")
    covered = truth.ravel()[order].cumsum()
    needed = covered.searchsorted(np.multiply(coverage, len(truth) + 1) - 1e-9)
    return np.append(scores[order], 0)[needed]


def sets(predicted: np.ndarray, threshold: np.ndarray | float, ordered: bool = True) -> np.ndarray:
    """Mark each case's ratings. `threshold` is one number, or one for each case."""
    return _scores(predicted, ordered) >= np.reshape(threshold, (-1, 1))


def _scores(predicted: np.ndarray, ordered: bool) -> np.ndarray:
    """Return the highest threshold at which each rating is in the set."""
    scores = np.where(is_mode(predicted), 1, predicted)
    below, above = (np.maximum.accumulate(each, axis=1) for each in (scores, scores[:, ::-1]))
    return np.minimum(below, above[:, ::-1]) if ordered else scores
