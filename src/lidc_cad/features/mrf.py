"""Five means of a second-order Gaussian Markov random field, fitted around each pixel."""

import numpy as np

from lidc_cad.features.region_2d import ANGLES, Region2D
from lidc_cad.runtime.compiling import compiled

SIDE = 9  # of the window
RIDGE = 1e-6  # HU^2, added to each regressor's variance so that a flat window has a solution
NAMES = (*(f"mean_{angle}" for angle in ANGLES), "variance")

_TERMS = 5  # four sums of opposite neighbours, then the pixel itself
_SUMS = _TERMS + _TERMS * (_TERMS + 1) // 2


def features(region: Region2D) -> dict[str, float]:
    return dict(zip(NAMES, _mean_fit(region.hu, region.mask).tolist(), strict=True))


@compiled()
def _mean_fit(hu: np.ndarray, mask: np.ndarray) -> np.ndarray:
    totals = _running_totals(hu)
    reach, n = SIDE // 2, SIDE * SIDE
    sums, covariance, fit = np.empty(_SUMS), np.empty((_TERMS, _TERMS)), np.empty(_TERMS)
    mean, pixels = np.zeros(_TERMS), 0
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            if not mask[y, x]:
                continue
            top, bottom, left, right = y - reach - 1, y + reach, x - reach - 1, x + reach
            for k in range(_SUMS):
                sums[k] = totals[bottom, right, k] - totals[bottom, left, k]
                sums[k] -= totals[top, right, k] - totals[top, left, k]
            k = _TERMS
            for i in range(_TERMS):
                for j in range(i, _TERMS):
                    covariance[i, j] = (n * sums[k] - sums[i] * sums[j]) / n**2
                    k += 1
            _least_squares(covariance, fit)
            pixels += 1
            for i in range(_TERMS):
                mean[i] += fit[i]
    for i in range(_TERMS):
        mean[i] /= pixels
    return mean


@compiled()
def _running_totals(hu: np.ndarray) -> np.ndarray:
    """Build summed-area tables of the terms and their products. Whole HU keep them exact."""
    totals = np.zeros((hu.shape[0], hu.shape[1], _SUMS))
    for y in range(1, hu.shape[0] - 1):
        row = np.zeros(_SUMS)
        for x in range(1, hu.shape[1] - 1):
            terms = (
                hu[y, x - 1] + hu[y, x + 1],
                hu[y - 1, x - 1] + hu[y + 1, x + 1],
                hu[y - 1, x] + hu[y + 1, x],
                hu[y - 1, x + 1] + hu[y + 1, x - 1],
                hu[y, x],
            )
            k = _TERMS
            for i in range(_TERMS):
                row[i] += terms[i]
                for j in range(i, _TERMS):
                    row[k] += terms[i] * terms[j]
                    k += 1
            for k in range(_SUMS):
                totals[y, x, k] = totals[y - 1, x, k] + row[k]
    return totals


@compiled()
def _least_squares(covariance: np.ndarray, fit: np.ndarray) -> None:
    """Eliminate in the upper triangle. The last pivot that remains is the residual variance."""
    last = _TERMS - 1
    for i in range(last):
        covariance[i, i] = max(covariance[i, i], 0.0) + RIDGE
        for j in range(i + 1, _TERMS):
            factor = covariance[i, j] / covariance[i, i]
            for k in range(j, _TERMS):
                covariance[j, k] -= factor * covariance[i, k]
    fit[last] = max(covariance[last, last], 0.0)
    for i in range(last - 1, -1, -1):
        fit[i] = covariance[i, last]
        for j in range(i + 1, last):
            fit[i] -= covariance[i, j] * fit[j]
        fit[i] /= covariance[i, i]
