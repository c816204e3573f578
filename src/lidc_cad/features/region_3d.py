"""A nodule in three dimensions, and what several families need to know of it."""

from functools import cached_property

import numpy as np

from lidc_cad.core.patch import Patch
from lidc_cad.features.region_2d import Region2D, filled
from lidc_cad.features.surface import Surface, surface
from lidc_cad.nodules.window import window
from lidc_cad.runtime.compiling import compiled

REACH = 10  # pixels read around the nodule's box, and only on the slices that it spans


class Region3D:
    """A patch, cut to the slices that its masks span, and to their box plus `REACH` within those.

    `hu`, `votes` and `mask` are (slices, rows, columns). Statistics count a voxel once for each of
    its `votes`. Surfaces are those of `mask`, the voxels with at least half of the most votes.
    `spacing` is in millimetres, between slices, rows and columns.
    """

    def __init__(self, patch: Patch) -> None:
        hu, votes, spacing = patch.pixels, np.ascontiguousarray(patch.votes), patch.spacing
        if not votes.any():
            raise ValueError("the mask is empty")
        slices, top, left, shape = _box(votes, REACH)
        self.votes = window(votes[slices[0] : slices[1]], (top, left), shape, 0)
        cut = window(hu[slices[0] : slices[1]], (top, left), shape, np.nan)
        self.in_field = np.isfinite(cut)
        self.is_ct = patch.modality == "ct"
        self.hu = filled(cut, self.in_field, self.is_ct)
        self.spacing = np.array(spacing, dtype=float)
        self._most = int(votes.max())
        self.mask = self.votes >= (self._most + 1) // 2

    @cached_property
    def _voted(self) -> np.ndarray:
        flat = np.flatnonzero(self.mask if self._most == 1 else self.votes)
        return flat if self._most == 1 else flat.repeat(self.votes.ravel()[flat])

    @cached_property
    def values(self) -> np.ndarray:
        """The HU of the nodule's voxels."""
        return self.hu.ravel()[self._voted]

    @cached_property
    def points(self) -> np.ndarray:
        """Those voxels' (n, 3) positions in millimetres."""
        return np.transpose(np.unravel_index(self._voted, self.hu.shape)) * self.spacing

    @cached_property
    def volume(self) -> float:
        return float(len(self._voted) / self._most * self.spacing.prod())

    @cached_property
    def axes(self) -> np.ndarray:
        """The major, minor and least axis, in millimetres."""
        covariance = _covariance(self.votes) * self.spacing * self.spacing[:, None]
        return 4 * np.sqrt(np.linalg.eigvalsh(covariance)[::-1].round(12).clip(0))

    @cached_property
    def surface(self) -> Surface:
        return surface(self.mask[:, REACH:-REACH, REACH:-REACH], self.spacing)

    @cached_property
    def depth(self) -> np.ndarray:
        """Each pixel's distance within its slice from the mask's edge; negative outside."""
        return _depth(self.mask)

    def layer(self, low: float, high: float) -> np.ndarray:
        """Return the HU from depth `low` to `high`; failing any, the nodule's own."""
        values = self.hu[(low <= self.depth) & (self.depth <= high) & self.in_field]
        return values if len(values) else self.values

    @cached_property
    def largest_index(self) -> int:
        return int(self.mask.sum(axis=(1, 2)).argmax())

    @cached_property
    def largest_slice(self) -> Region2D:
        return Region2D(self.hu[self.largest_index], self.mask[self.largest_index], self.is_ct)


@compiled()
def _box(votes: np.ndarray, margin: int) -> tuple[tuple[int, int], int, int, tuple[int, int]]:
    """Return the range of slices with a vote, and the corner and shape of their padded box."""
    (first, top, left), last, bottom, right = votes.shape, 0, 0, 0
    for (z, y, x), count in np.ndenumerate(votes):
        if count:
            first, top, left = min(first, z), min(top, y), min(left, x)
            last, bottom, right = z, max(bottom, y), max(right, x)
    shape = bottom - top + 1 + 2 * margin, right - left + 1 + 2 * margin
    return (first, last + 1), top - margin, left - margin, shape


@compiled()
def _covariance(votes: np.ndarray) -> np.ndarray:
    """Return that of the voxels' indices. The sums are whole numbers, and so exact."""
    n, sums, products = 0.0, np.zeros(3), np.zeros((3, 3))
    for place, count in np.ndenumerate(votes):
        if count:
            n += count
            for i in range(3):
                sums[i] += count * place[i]
                for j in range(3):
                    products[i, j] += count * place[i] * place[j]
    return (n * products - sums * sums.reshape(3, 1)) / (n * max(n - 1, 1))


@compiled()
def _depth(mask: np.ndarray) -> np.ndarray:
    """Return the distance to the nearest pixel of the other kind, in slices that have both."""
    depth, (_, rows, columns) = np.full(mask.shape, -np.inf), mask.shape
    # How far each pixel is, along its column, from one outside the mask and from one inside.
    upright = np.empty((2, rows, columns), np.int64)
    for z in range(len(mask)):
        for kind in range(2 if mask[z].any() else 0):
            for x in range(columns):
                gap = rows + columns
                for y in range(rows):
                    upright[kind, y, x] = gap = 0 if mask[z, y, x] == kind else gap + 1
                for y in range(rows - 2, -1, -1):
                    upright[kind, y, x] = min(upright[kind, y, x], upright[kind, y + 1, x] + 1)
        for y in range(rows if mask[z].any() else 0):
            for x in range(columns):
                other = 0 if mask[z, y, x] else 1
                nearest, step = upright[other, y, x] ** 2, 1
                while step**2 < nearest and step < columns:
                    left, right = max(x - step, 0), min(x + step, columns - 1)
                    gap = min(upright[other, y, left], upright[other, y, right])
                    nearest, step = min(nearest, step**2 + gap**2), step + 1
                depth[z, y, x] = np.sqrt(nearest) * (1 - 2 * other)
    return depth


def ratio(value: float, other: float, undefined: float = 0.0) -> float:
    return float(value / other) if other else undefined
