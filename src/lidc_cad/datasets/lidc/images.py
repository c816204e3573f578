"""Finding the pixels that a contour was drawn on, in DICOM files or volumes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pydicom

from lidc_cad.core.records import DICOM, POSITION_TOLERANCE, PRONE_VOLUME, Slice
from lidc_cad.datasets.lidc import MISSING
from lidc_cad.datasets.lidc.pylidc_db import all_slice_positions
from lidc_cad.errors import InputError
from lidc_cad.io import dicom_series
from lidc_cad.io.dicom_pixels import read_hounsfield
from lidc_cad.io.image import Image
from lidc_cad.io.images import read_volume_image


class Pixels(NamedTuple):
    hu: np.ndarray
    source: Slice
    matched_by: str  # "uid" or "position"


def find_slice(series: Sequence[Slice], slice_uid: str, z: float) -> list[Slice]:
    """Return the copies of the slice with this UID or, if none has it, of the only one at `z`."""
    copies = [entry for entry in series if slice_uid and entry.slice_uid == slice_uid]
    copies = copies or [entry for entry in series if abs(entry.z - z) < POSITION_TOLERANCE]
    if not copies:
        raise InputError(MISSING)
    if len({copy.slice_uid for copy in copies}) > 1:
        raise InputError("no slice has its UID, and several lie at its position")
    return copies


def acquisition(entry: Slice) -> dict[str, object]:
    """Return what its file says of how a scan was taken, as columns of the table of scans."""
    if entry.kind != DICOM:
        image = read_volume_image(Path(entry.path))
        return {"pixel_spacing": image.pixel_spacing[1], "slice_spacing": image.thickness}
    header = pydicom.dcmread(entry.path, stop_before_pixels=True, force=True)
    return dicom_series.acquisition(header, header)


class ScanReader:
    """Reads the slices of one scan after another, remembering only the last that it decoded."""

    def __init__(self) -> None:
        self._volume = lru_cache(maxsize=1)(read_volume_image)
        self._dicom = lru_cache(maxsize=2)(read_hounsfield)

    def copies(self, series: Sequence[Slice], slice_uid: str, z: float) -> Iterator[Pixels]:
        """Decode each readable copy of a slice. `series` is a scan's DICOM, or its one volume."""
        if series and series[0].kind != DICOM:
            hu = _slice_at(self._volume(Path(series[0].path)), series[0], z)
            yield Pixels(hu, series[0], "position")
            return
        found, failures = find_slice(series, slice_uid, z), []
        for copy in found:
            try:
                hu = self._dicom(copy.path)
            except InputError as error:
                failures.append(error)
                continue
            yield Pixels(hu, copy, "uid" if copy.slice_uid == slice_uid else "position")
        if len(failures) == len(found):
            raise failures[0]

    def read(self, series: Sequence[Slice], slice_uid: str, z: float) -> Pixels:
        return next(self.copies(series, slice_uid, z))


def _slice_at(volume: Image, entry: Slice, z: float) -> np.ndarray:
    # A volume's header cannot express uneven spacing, so a whole scan takes LIDC's positions.
    positions = all_slice_positions().get(entry.series_uid, np.empty(0))
    gaps = np.abs(
        (positions if len(positions) == len(volume.origins) else volume.origins[:, 2]) - z
    )
    if gaps.min() >= POSITION_TOLERANCE:
        raise InputError("its slice is not in its scan's volume")
    hu = volume.read(int(gaps.argmin()))
    return hu[::-1, ::-1] if entry.kind == PRONE_VOLUME else hu
