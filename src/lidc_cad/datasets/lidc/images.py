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


def place_in(plane: np.ndarray, row: float, column: float, z: float) -> np.ndarray:
    """Return the x, y and z in the patient of a place on an axial slice with this `plane`."""
    return np.append((np.array([1, row, column]) @ plane)[:2].round(2), z)


class ScanReader:
    """Reads the slices of one scan after another, remembering only the last that it decoded."""

    def __init__(self, slices_kept: int = 2) -> None:
        self._volume, self._slices_kept = lru_cache(maxsize=1)(read_volume_image), slices_kept
        self._dicom = lru_cache(slices_kept)(read_hounsfield)
        self._planes: dict[str, np.ndarray] = {}

    def __reduce__(self) -> tuple:
        return ScanReader, (self._slices_kept,)

    def plane(self, entry: Slice) -> np.ndarray:
        """Return where a scan's first pixel is in the patient, and the steps down and across.

        Those are the three rows of the result. They are NaN if its header does not say.
        """
        if entry.kind != DICOM:
            volume = self._volume(Path(entry.path))
            origin, steps = volume.origins[0], volume.steps
            if entry.kind == PRONE_VOLUME:
                origin, steps = origin + np.subtract(volume.shape, 1) @ steps, -steps
            return np.vstack([origin, steps])
        if entry.series_uid not in self._planes:
            self._planes[entry.series_uid] = dicom_series.plane_of(entry.path)
        return self._planes[entry.series_uid]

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
