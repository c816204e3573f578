"""Mean and SD of the response to twelve Gabor filters."""

from math import radians, sqrt

import numpy as np
from skimage.filters import gabor_kernel

from lidc_cad.features.region_2d import ANGLES, MARGIN, Region2D, mean_and_sd
from lidc_cad.runtime.compiling import compiled

FREQUENCIES = (0.3, 0.4, 0.5)  # cycles a pixel


def _factors(angle: int, frequency: float) -> np.ndarray:
    """Split scikit-image's kernel, whose envelope is round, into a row and a column filter."""
    kernel = gabor_kernel(frequency, theta=radians(angle))
    centre = len(kernel) // 2
    factors = np.array([kernel[centre], kernel[:, centre] / kernel[centre, centre]])
    return np.pad(factors, [(0, 0), (MARGIN - centre, MARGIN - centre)])


_FILTERS = [(angle, frequency) for angle in ANGLES for frequency in FREQUENCIES]
_FACTORS = np.array([_factors(*settings) for settings in _FILTERS])
_NAMES = [f"{name}_{angle}_{f * 10:02.0f}" for angle, f in _FILTERS for name in ("mean", "sd")]


def features(region: Region2D) -> dict[str, float]:
    mean, sd = mean_and_sd(_magnitudes(region.hu, np.flatnonzero(region.mask), _FACTORS))
    return dict(zip(_NAMES, np.column_stack([mean, sd]).ravel().tolist(), strict=True))


@compiled()
def _magnitudes(hu: np.ndarray, inside: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Return a (filters, pixels) array. Rows are filtered end to end, in loops that vectorise."""
    flat, width = hu.ravel(), hu.shape[1]
    reach = factors.shape[2] // 2  # not MARGIN: numba's cache would miss an edit to another file
    first = reach * width + reach
    span = len(flat) - 2 * first
    magnitudes = np.empty((len(factors), len(inside)))
    for index in range(len(factors)):
        across_real = np.zeros(len(flat) - 2 * reach)
        across_imag = np.zeros(len(flat) - 2 * reach)
        real, imag = np.zeros(span), np.zeros(span)
        for tap, weight in enumerate(factors[index, 0]):
            if weight != 0:
                shifted = flat[tap:]
                for at in range(len(across_real)):
                    across_real[at] += weight.real * shifted[at]
                    across_imag[at] += weight.imag * shifted[at]
        for tap, weight in enumerate(factors[index, 1]):
            if weight != 0:
                below_real, below_imag = across_real[tap * width :], across_imag[tap * width :]
                for at in range(span):
                    real[at] += weight.real * below_real[at] - weight.imag * below_imag[at]
                    imag[at] += weight.real * below_imag[at] + weight.imag * below_real[at]
        for pixel, at in enumerate(inside):
            magnitudes[index, pixel] = sqrt(real[at - first] ** 2 + imag[at - first] ** 2)
    return magnitudes
