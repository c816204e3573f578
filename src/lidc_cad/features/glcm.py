"""Eleven Haralick features of the grey-level co-occurrence matrix."""

from math import cos, log2, radians, sin

import numpy as np

from lidc_cad.core.records import AIR
from lidc_cad.features.region_2d import ANGLES, Region2D
from lidc_cad.runtime.compiling import compiled

BIN_WIDTH = 25  # HU; level 0 starts at air
LEVELS = 164  # up to 3,100 HU, past the top of the CT scale
BINS = 32  # across the nodule's own range, for intensities without a unit
OFFSETS = np.array(
    [
        (round(distance * sin(radians(angle))), round(distance * cos(radians(angle))))
        for angle in ANGLES
        for distance in range(1, 6)
    ]
)
NAMES = (
    "contrast",
    "correlation",
    "entropy",
    "energy",
    "homogeneity",
    "third_moment",
    "inverse_variance",
    "sum_average",
    "variance",
    "cluster_tendency",
    "max_probability",
)


def features(region: Region2D) -> dict[str, float]:
    levels = _levels(region).astype(np.int64)
    levels[~region.mask] = -1
    inside = np.flatnonzero(region.mask)
    steps = OFFSETS[:, 0] * levels.shape[1] + OFFSETS[:, 1]
    total, used = _sum_over_offsets(levels.ravel(), inside, steps)
    if not used:  # no two pixels are near each other: pair each with itself
        total, used = _sum_over_offsets(levels.ravel(), inside, np.zeros(1, np.int64))
    return dict(zip(NAMES, (total / used).tolist(), strict=True))


def _levels(region: Region2D) -> np.ndarray:
    """Bin as IBSI advises: by a fixed width for CT, and otherwise into a fixed number."""
    if region.is_ct:
        return np.floor((region.hu - AIR) / BIN_WIDTH).clip(0, LEVELS - 1)
    values = region.hu[region.mask]
    shares = (region.hu - values.min()) / (np.ptp(values) or 1)
    return np.floor(BINS * shares + 1e-6).clip(
        0, BINS - 1
    )  # a value on an edge must not fall short


@compiled()
def _sum_over_offsets(
    levels: np.ndarray, inside: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, int]:
    """Sum the features over the offsets that have a pair, and count those offsets."""
    total, used = np.zeros(len(NAMES)), 0
    counts = np.zeros(LEVELS * LEVELS, np.int32)
    cells = np.empty(len(inside) + 1, np.int64)  # those of the upper triangle that are not empty
    for step in steps:
        pairs = filled = 0
        for pixel in inside:
            i, j = levels[pixel], levels[pixel + step]
            if j >= 0:
                cell = min(i, j) * LEVELS + max(i, j)
                cells[filled] = cell
                filled += counts[cell] == 0
                counts[cell] += 1
                pairs += 1
        if pairs:
            used += 1
            for index, value in enumerate(_haralick(counts, cells[:filled], pairs)):
                total[index] += value
            for cell in cells[:filled]:
                counts[cell] = 0
    return total, used


@compiled()
def _haralick(counts: np.ndarray, cells: np.ndarray, pairs: int) -> tuple[float, ...]:
    """Return the features of one symmetric matrix, in the order of `NAMES`."""
    sums = squared_sums = squared_gaps = cubed_gaps = 0
    entropy = energy = homogeneity = inverse_variance = max_probability = 0.0
    lone_bits = log2(2 * pairs)
    for cell in cells:
        count, (i, j) = counts[cell], divmod(cell, LEVELS)
        gap = j - i
        sums += count * (i + j)
        squared_sums += count * (i + j) ** 2
        squared_gaps += count * gap**2
        cubed_gaps += count * gap**3
        homogeneity += count / (1 + gap**2)
        inverse_variance += count / gap**2 if gap else 0.0
        # Off the diagonal, the count is shared between two mirrored cells.
        halves = count if gap else 2 * count
        entropy += count * (lone_bits - log2(halves) if halves > 1 else lone_bits)
        energy += count * halves
        max_probability = max(max_probability, halves)
    contrast = squared_gaps / pairs
    cluster_tendency = (float(pairs) * squared_sums - float(sums) ** 2) / pairs**2
    variance = (cluster_tendency + contrast) / 4
    return (
        contrast,
        1 - contrast / (2 * variance) if variance > 0 else 1.0,
        entropy / pairs,
        energy / (2 * pairs**2),
        homogeneity / pairs,
        cubed_gaps / pairs,
        inverse_variance / pairs,
        sums / pairs,
        variance,
        cluster_tendency,
        max_probability / (2 * pairs),
    )
