"""Filling contours into masks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lidc_cad.core.records import Contour
from lidc_cad.runtime.compiling import compiled


class SliceMask(NamedTuple):
    """A boolean mask whose first pixel lies at row `top` and column `left` of its slice."""

    top: int
    left: int
    pixels: np.ndarray

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    @property
    def centre(self) -> tuple[float, float]:
        """The mean row and column of its pixels."""
        row, column = _centre(self.pixels)
        return self.top + row, self.left + column

    def holds(self, row: int, column: int) -> bool:
        return self.overlap(SliceMask(row, column, np.ones((1, 1), np.bool_))) > 0

    def overlap(self, other: "SliceMask") -> int:
        """Count the pixels that both masks hold."""
        top, left = max(self.top, other.top), max(self.left, other.left)
        mine = self.pixels[top - self.top :, left - self.left :]
        theirs = other.pixels[top - other.top :, left - other.left :]
        height, width = map(min, mine.shape, theirs.shape)
        return int(np.count_nonzero(mine[:height, :width] & theirs[:height, :width]))


def slice_mask(contours: Sequence[Contour], with_outline: bool = True) -> SliceMask:
    """Fill one reader's contours on one slice, in the box of their inclusion contours.

    `with_outline` says whether the pixels on a drawn line belong to the nodule.
    """
    pieces = [contour.points for contour in contours if contour.inclusion]
    top, left, height, width = _box(pieces[0] if len(pieces) == 1 else np.concatenate(pieces))
    pixels = np.zeros((height, width), np.bool_)
    for contour in sorted(contours, key=lambda contour: not contour.inclusion):
        _paint(pixels, top, left, contour.points, contour.inclusion, with_outline)
    return SliceMask(top, left, pixels)


def slice_masks(contours: Iterable[Contour], with_outline: bool = True) -> dict[float, SliceMask]:
    """Fill all of an annotation's contours: a mask for each slice position, lowest first."""
    by_position = defaultdict(list)
    for contour in contours:
        by_position[contour.z].append(contour)
    return {
        z: slice_mask(here, with_outline)
        for z, here in sorted(by_position.items())
        if any(contour.inclusion for contour in here)
    }


def voxel_masks(voxels: np.ndarray) -> dict[int, SliceMask]:
    """Turn (n, 3) slices, rows and columns into a mask for each of those slices."""
    places = np.ascontiguousarray(voxels.T)
    corner = places.min(axis=1)
    box = np.zeros(places.max(axis=1) - corner + 1, bool)
    box[*(places - corner[:, None])] = True
    masks, (first, top, left) = {}, corner.tolist()
    for index, layer in enumerate(box):
        if ys := layer.any(axis=1).nonzero()[0].tolist():
            xs = layer.any(axis=0).nonzero()[0].tolist()
            pixels = layer[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1].copy()
            masks[first + index] = SliceMask(top + ys[0], left + xs[0], pixels)
    return masks


def joined(pieces: Iterable[Mapping[int, SliceMask]]) -> dict[int, SliceMask]:
    """Unite one reader's pieces of a nodule. Each has its masks by the index of their slice."""
    voxels = [
        np.argwhere(mask.pixels[None]) + np.array([index, mask.top, mask.left])
        for piece in pieces
        for index, mask in piece.items()
    ]
    return voxel_masks(np.concatenate(voxels))


@compiled()
def diameter(points: np.ndarray, down: float, across: float) -> float:
    """Return the greatest distance between two points, given the pixels' sides."""
    top, left, height, width = _box(points)
    first, last = np.full(height, left + width), np.full(height, left - 1)
    for index in range(len(points)):
        row, column = points[index, 0] - top, points[index, 1]
        first[row], last[row] = min(first[row], column), max(last[row], column)
    greatest = 0.0
    for one in range(height):
        for other in range(height if last[one] >= left else 0):
            if last[other] >= left:
                rise, run = down * (one - other), across * (last[one] - first[other])
                greatest = max(greatest, rise * rise + run * run)
    return greatest**0.5


@compiled()
def _centre(pixels: np.ndarray) -> tuple[float, float]:
    rows = columns = count = 0
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            if pixels[y, x]:
                rows, columns, count = rows + y, columns + x, count + 1
    return rows / max(count, 1), columns / max(count, 1)


@compiled()
def _box(points: np.ndarray) -> tuple[int, int, int, int]:
    top = bottom = int(points[0, 0])
    left = right = int(points[0, 1])
    for index in range(len(points)):
        top, bottom = min(top, points[index, 0]), max(bottom, points[index, 0])
        left, right = min(left, points[index, 1]), max(right, points[index, 1])
    return top, left, bottom - top + 1, right - left + 1


@compiled()
def _paint(
    pixels: np.ndarray, top: int, left: int, points: np.ndarray, inside: bool, on_line: bool
) -> None:
    """Set the polygon's inside (by the even-odd rule) and its line to the given values."""
    height, width = pixels.shape
    crossings = np.zeros((height, width), np.bool_)
    line = np.zeros((height, width), np.bool_)
    for index in range(len(points)):
        row, column = points[index - 1, 0] - top, points[index - 1, 1] - left
        rise, run = points[index, 0] - top - row, points[index, 1] - left - column
        for y in range(max(min(row, row + rise), 0), min(max(row, row + rise), height)):
            x = column + run * (y - row) // rise + 1
            if x < width:
                crossings[y, max(x, 0)] ^= True
        # Most neighbouring points touch; a straight line closes the few gaps.
        steps = max(abs(rise), abs(run), 1)
        for step in range(steps):
            y = row + (2 * rise * step + steps) // (2 * steps)
            x = column + (2 * run * step + steps) // (2 * steps)
            if 0 <= y < height and 0 <= x < width:
                line[y, x] = True
    for y in range(height):
        enclosed = False
        for x in range(width):
            enclosed ^= crossings[y, x]
            if line[y, x]:
                pixels[y, x] = on_line
            elif enclosed:
                pixels[y, x] = inside
