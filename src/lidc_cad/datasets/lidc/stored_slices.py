"""Finding the CT to draw behind outlines."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lidc_cad.core.records import Contour
from lidc_cad.errors import InputError
from lidc_cad.io.slice_lists import by_series, read_slices


class StoredSlices:
    """Gives the slice that a contour was drawn on, or None if the run has no such image."""

    def __init__(self, lists: Iterable[Path]) -> None:
        self._files = by_series(read_slices(lists))

    def __call__(self, series_uid: str, contour: Contour) -> np.ndarray | None:
        if not self._files[series_uid]:
            return None
        try:
            return self._reader.read(self._files[series_uid], contour.slice_uid, contour.z).hu
        except InputError:
            return None

    @cached_property
    def _reader(self) -> Any:
        from lidc_cad.datasets.lidc.images import ScanReader  # pydicom is slow to import

        return ScanReader()
