"""ROC curves and their area, under many weightings of the cases at once."""

import numpy as np

from lidc_cad.core.scale import Scale


def odds_of_high(shares: np.ndarray, scale: Scale) -> np.ndarray:
    """Return the high levels' part of the shares that are low or high; a half if there are none."""
    low, high = (
        shares[:, np.isin(scale.levels, side)].sum(axis=1) for side in (scale.low, scale.high)
    )
    odds = np.divide(high, low + high, np.full(len(shares), 0.5), where=low + high > 0)
    return odds.round(8)  # so that equal shares tie, however they were summed


def curves(
    positive: np.ndarray, scores: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the false and true positive rates for each row of (weightings, cases) `weights`."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))  # of each run of tied scores

    def rates(side: np.ndarray) -> np.ndarray:
        counts = np.pad((weights[:, order] * side[order]).cumsum(axis=1)[:, ends], [(0, 0), (1, 0)])
        return counts / np.where(counts[:, -1:] > 0, counts[:, -1:], np.nan)

    return rates(~positive), rates(positive)


def auc(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the area under each curve; NaN where one class is absent."""
    if not len(scores):
        return np.full(len(weights), np.nan)
    false, true = curves(positive, scores, weights)
    return np.asarray(np.trapezoid(true, false, axis=1))


def specificity_at(false: np.ndarray, true: np.ndarray, sensitivity: float) -> np.ndarray:
    """Return each ROC curve's best specificity with at least this sensitivity."""
    reached = true >= sensitivity - 1e-9
    return np.where(
        reached.any(axis=1), 1 - false[np.arange(len(false)), reached.argmax(axis=1)], np.nan
    )


def band(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return false positive rates, and at each the sensitivity with the ends of its 95% range.

    The first row of `weights` is the sample itself, and the rest are its resamples.
    """
    grid, (false, true) = np.linspace(0, 1, 201), curves(positive, scores, weights)
    pairs = zip(false, true, strict=True)
    sensitivity = np.array([np.interp(grid, x, y) for x, y in pairs if np.isfinite(x + y).all()])
    return grid, sensitivity[0], *np.percentile(sensitivity[1:], [2.5, 97.5], axis=0)
