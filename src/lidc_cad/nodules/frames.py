"""The squares in which nodules are shown."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import ceil, floor
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.records import Contour

MARGIN = 4  # pixels around the outlines


class Frame(NamedTuple):
    top: int
    left: int
    side: int

    @classmethod
    def around(cls, contours: Iterable[Contour]) -> "Frame":
        points = np.concatenate([contour.points for contour in contours])
        (top, left), (bottom, right) = map(floor, points.min(axis=0)), map(ceil, points.max(axis=0))
        side = max(bottom - top, right - left) + 1 + 2 * MARGIN
        return cls((top + bottom + 1 - side) // 2, (left + right + 1 - side) // 2, side)


def nodule_frames(
    annotations: pd.DataFrame, largest: Mapping[str, list[Contour]]
) -> dict[str, Frame]:
    """Frame each nodule's voting outlines. `largest` is `Dataset.largest_slices()`."""
    contours: dict[str, list[Contour]] = defaultdict(list)
    for nodule, key in annotations.loc[
        annotations["votes"], ["nodule_id", "annotation_id"]
    ].to_numpy():
        contours[nodule] += largest[key]
    return {nodule: Frame.around(lines) for nodule, lines in contours.items()}
