"""Finding the pixels that a contour was drawn on, in DICOM files or volumes."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pydicom

from lidc_cad.errors import InputError
from lidc_cad.sources import dicom_header, volume_files, volumes
from lidc_cad.sources.dicom_pixels import read_hounsfield
from lidc_cad.sources.records import DICOM, POSITION_TOLERANCE, PRONE_VOLUME, Exclusion, Slice

MISSING = "its slice is not among the readable images"
_COMPANIONS = (".xml", *volumes.DATA_ENDINGS)
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)  # the second is for Windows


class Pixels(NamedTuple):
    hu: np.ndarray
    source: Slice
    matched_by: str  # "uid" or "position"


def index_files(paths: Iterable[str]) -> tuple[list[Slice], list[Exclusion]]:
    """Tell which slice or scan each file is, opening none more than once."""
    entries = list(map(_identify, paths))
    slices = [entry for entry in entries if isinstance(entry, Slice)]
    return slices, [entry for entry in entries if isinstance(entry, Exclusion)]


def by_series(slices: Iterable[Slice]) -> defaultdict[str, list[Slice]]:
    grouped = defaultdict(list)
    for entry in slices:
        grouped[entry.series_uid].append(entry)
    return grouped


def find_slice(series: Sequence[Slice], slice_uid: str, z: float) -> list[Slice]:
    """Give the copies of the slice with this UID or, if none has it, of the only one at `z`."""
    copies = [entry for entry in series if slice_uid and entry.slice_uid == slice_uid]
    copies = copies or [entry for entry in series if abs(entry.z - z) < POSITION_TOLERANCE]
    if not copies:
        raise InputError(MISSING)
    if len({copy.slice_uid for copy in copies}) > 1:
        raise InputError("no slice has its UID, and several lie at its position")
    return copies


def acquisition(entry: Slice) -> dict[str, object]:
    """Give what its file says of how a scan was taken, as columns of the table of scans."""
    if entry.kind != DICOM:
        pixel, step = volumes.Volume(entry.path, entry.series_uid).spacing
        return {"pixel_spacing": pixel, "slice_spacing": step}
    header = pydicom.dcmread(entry.path, stop_before_pixels=True, force=True)
    thickness = float(header.get("SliceThickness") or np.nan)
    return {
        "pixel_spacing": float((header.get("PixelSpacing") or [np.nan])[0]),
        "slice_spacing": abs(float(header.get("SpacingBetweenSlices") or thickness)),
        "slice_thickness": thickness,
        "contrast": bool(header.get("ContrastBolusAgent")),
        "manufacturer": str(header.get("Manufacturer") or ""),
    }


class ScanReader:
    """Reads the slices of one scan after another, remembering only the last that it decoded."""

    def __init__(self) -> None:
        self._volume = lru_cache(maxsize=1)(volumes.Volume)
        self._dicom = lru_cache(maxsize=2)(read_hounsfield)

    def copies(self, series: Sequence[Slice], slice_uid: str, z: float) -> Iterator[Pixels]:
        """Decode each readable copy of a slice. `series` is a scan's DICOM, or its one volume."""
        if series and series[0].kind != DICOM:
            volume = self._volume(series[0].path, series[0].series_uid)
            yield Pixels(volume.slice_at(z, series[0].kind == PRONE_VOLUME), series[0], "position")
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


def _identify(path: str) -> Slice | Exclusion | None:
    """Give None for a file that goes with the images, and so is not left out."""
    name = path.rpartition(os.sep)[2].lower()
    if name.endswith(_COMPANIONS):
        return None
    if name.startswith("._"):  # macOS writes one of these beside each file that it copies
        return Exclusion(path, dicom_header.NOT_DICOM)
    if name.endswith(volume_files.ENDINGS):
        return volumes.identify(path)
    try:
        file = os.open(path, _READ_BYTES)  # a file object would take as long as all the rest
        try:
            return dicom_header.identify(partial(os.read, file), path)
        finally:
            os.close(file)
    except OSError as error:
        return Exclusion(path, f"file that cannot be opened ({error.strerror})")
