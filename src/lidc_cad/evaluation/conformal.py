"""Conformal sets: the ratings that cover a random reader's, at a chosen level.

A set holds the most probable rating, and every other whose predicted share reaches a threshold.
"""

import numpy as np

from lidc_cad.nodules.labels import is_mode

LEVELS = np.arange(1, 1000) / 1000


def thresholds(
    truth: np.ndarray, predicted: np.ndarray, coverage: np.ndarray | float
) -> np.ndarray:
    """Return the highest threshold that reaches `coverage` on these out-of-fold predictions.

    Each nodule counts once, shared among its readers. As in split conformal prediction, the level
    is raised by (n + 1) / n for the nodule to come.
    """
    scores = _scores(predicted).ravel()
    order = np.argsort(-scores, kind="stable")
    covered = truth.ravel()[order].cumsum()
    needed = covered.searchsorted(np.multiply(coverage, len(truth) + 1) - 1e-9)
    return np.append(scores[order], 0)[needed]


def sets(predicted: np.ndarray, threshold: np.ndarray | float) -> np.ndarray:
    """Mark each case's ratings. `threshold` is one number, or one for each case."""
    return _scores(predicted) >= np.reshape(threshold, (-1, 1))


def _scores(predicted: np.ndarray) -> np.ndarray:
    return np.where(is_mode(predicted), 1, predicted)
