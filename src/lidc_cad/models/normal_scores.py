"""Making skewed features look normal, for the models that measure distances or fit slopes."""

import numpy as np
from scipy.special import ndtri

_LEVELS = np.linspace(0.002, 0.998, 101)


def knots(X: np.ndarray) -> np.ndarray:
    """Return the (features, levels) quantiles of the training data."""
    return np.quantile(X, _LEVELS, axis=0).T


def normal_scores(X: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Replace each value by the normal quantile of its rank; tied knots share their middle rank."""
    ranks = [
        (np.interp(column, known, _LEVELS) - np.interp(-column, -known[::-1], -_LEVELS[::-1])) / 2
        for column, known in zip(X.T, knots, strict=True)
    ]
    return ndtri(np.transpose(ranks))
