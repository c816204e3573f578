"""Finding the pixels that a contour was drawn on."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.sources.dicom import read_hounsfield
from lidc_cad.sources.records import Slice

# In mm. Covers positions rounded to one decimal; LIDC's closest slices are 0.45 apart.
POSITION_TOLERANCE = 0.06


class Pixels(NamedTuple):
    hu: np.ndarray
    source: Slice
    matched_by: str  # "uid" or "position"


class SliceFinder:
    def __init__(self, slices: Iterable[Slice]) -> None:
        self._by_series = defaultdict(list)
        for entry in slices:
            self._by_series[entry.series_uid].append(entry)

    def read(self, series_uid: str, slice_uid: str, z: float) -> Pixels:
        """Decode the slice with this UID or, if no file has it, the only one at this position."""
        series = self._by_series[series_uid]
        if not series:
            raise InputError("its scan is not among the images")
        matched_by, copies = "uid", [s for s in series if slice_uid and s.slice_uid == slice_uid]
        if not copies:
            matched_by, copies = (
                "position",
                [s for s in series if abs(s.z - z) < POSITION_TOLERANCE],
            )
        if not copies:
            raise InputError("its slice is not among the images")
        if len({copy.slice_uid for copy in copies}) > 1:
            raise InputError("no slice has its UID, and several lie at its position")
        failures = []
        for copy in copies:
            try:
                return Pixels(read_hounsfield(copy.path), copy, matched_by)
            except InputError as error:
                failures.append(error)
        raise failures[0]
