"""The squares in which nodules are shown."""

from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from lidc_cad.core.records import Contour

MARGIN = 4  # pixels around the outlines


class Frame(NamedTuple):
    top: int
    left: int
    side: int

    @classmethod
    def around(cls, contours: Iterable[Contour], margin: int = MARGIN) -> "Frame":
        points = np.concatenate([contour.points for contour in contours])
        (top, left), (bottom, right) = map(floor, points.min(axis=0)), map(ceil, points.max(axis=0))
        side = max(bottom - top, right - left) + 1 + 2 * margin
        return cls((top + bottom + 1 - side) // 2, (left + right + 1 - side) // 2, side)

    @classmethod
    def for_viewer(cls, contours: Iterable[Contour]) -> "Frame":
        """Frame all of a nodule's outlines, with enough around them to see what it touches."""
        return cls.around(contours, 2 * MARGIN)
