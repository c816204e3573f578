"""One series of DICOM slices, whether each has a file or one file holds them all."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pydicom

from lidc_cad.core.records import DICOM, POSITION_TOLERANCE
from lidc_cad.errors import InputError
from lidc_cad.io.dicom_header import NOT_DICOM
from lidc_cad.io.dicom_pixels import frame_attributes, read_frame, read_hounsfield
from lidc_cad.io.folders import files_under
from lidc_cad.io.image import Identity, Image, normal_of
from lidc_cad.io.image_index import index_files
from lidc_cad.io.volume_files import ENDINGS


class _Frame(NamedTuple):
    header: pydicom.Dataset
    position: int  # within its file
    number: float  # within its series, as the scanner counted; NaN if it did not
    origin: np.ndarray
    grid: tuple[float, ...]  # the step to the next row and to the next column; rows; columns


def read_series(path: Path, series_uid: str, modality: str) -> Image:
    """Read the series with this UID or, if there is none, the only one of this modality."""
    series: dict[str, dict[str, pydicom.Dataset]] = defaultdict(dict)
    with warnings.catch_warnings(action="ignore"):  # of each value that breaks the standard
        for header in _headers(path, series_uid, modality):
            series[header.SeriesInstanceUID][header.SOPInstanceUID] = header  # a copy counts once
        if not series:
            raise InputError(
                f"{path} holds no DICOM {modality}. Give the folder of a series, or a file that "
                f"ends in {', '.join(ENDINGS)}."
            )
        if series_uid not in series and len(series) > 1:
            lacking = f", but not {series_uid}, which the mask was drawn on" * bool(series_uid)
            raise InputError(
                f"{path} holds {len(series)} {modality} series{lacking}. Give the folder of one."
            )
        headers = list((series.get(series_uid) or next(iter(series.values()))).values())
        frames = [frame for header in headers for frame in _frames(header)]
    return _stacked(path, frames, Identity.of(headers[0], headers[0].SeriesInstanceUID))


def _headers(path: Path, series_uid: str, modality: str) -> Iterator[pydicom.Dataset]:
    """Yield those of the images that have a place in the patient."""
    # The index is much faster than pydicom, and rules out the CT slices of other series.
    slices, others = index_files(files_under(path) if path.is_dir() else [str(path)])
    chosen = [each for each in slices if each.series_uid == series_uid] or slices
    files = [each.path for each in chosen if each.kind == DICOM]
    for file in files + [item for item, reason in others if reason != NOT_DICOM]:
        with suppress(Exception):  # a damaged slice is missed later, if it is needed
            header = pydicom.dcmread(file, force=True, stop_before_pixels=True)
            is_placed = "ImagePositionPatient" in header or _is_multiframe(header)
            is_slice = is_placed and "LOCALIZER" not in header.get("ImageType", ())
            is_named = header.SeriesInstanceUID and header.SOPInstanceUID
            if header.Modality == modality and is_slice and is_named:
                yield header


def _is_multiframe(header: pydicom.Dataset) -> bool:
    return "PerFrameFunctionalGroupsSequence" in header


def _frames(header: pydicom.Dataset) -> Iterator[_Frame]:
    is_multiframe = _is_multiframe(header)
    try:
        for index in range(len(header.PerFrameFunctionalGroupsSequence) if is_multiframe else 1):
            position, orientation, measures = (
                frame_attributes(header, index, f"{name}Sequence")
                for name in ("PlanePosition", "PlaneOrientation", "PixelMeasures")
            )
            directions = np.array(orientation.ImageOrientationPatient, float).reshape(2, 3)
            steps = directions[::-1] * np.array(measures.PixelSpacing, float).reshape(2, 1)
            origin = np.array(position.ImagePositionPatient, float).reshape(3)
            if not np.isfinite([*origin, *steps.flat]).all() or not np.cross(*steps).any():
                raise ValueError
            number = np.nan if is_multiframe else float(header.get("InstanceNumber") or np.nan)
            grid = (*steps.flat, int(header.Rows), int(header.Columns))
            yield _Frame(header, index, number, origin, grid)
    except Exception as error:  # pydicom raises a dozen unrelated types on damaged files
        raise InputError(
            f"{header.filename} lacks its slice's position, orientation or spacing."
        ) from error


def _stacked(path: Path, frames: list[_Frame], identity: Identity) -> Image:
    grids = np.array([frame.grid for frame in frames])
    if np.ptp(grids, axis=0).max() > 1e-3:
        raise InputError(f"the slices in {path} differ in size, spacing or orientation.")
    steps = grids[0, :6].reshape(2, 3)
    normal = normal_of(steps)
    frames = sorted(frames, key=lambda frame: frame.origin @ normal)
    origins = np.array([frame.origin for frame in frames])
    gaps = np.diff(origins @ normal)
    if (gaps < POSITION_TOLERANCE).any():
        raise InputError(f"{path} has different slices at one position. Keep one set of them.")
    open_file = lru_cache(maxsize=1)(partial(pydicom.dcmread, force=True))

    def read(index: int) -> np.ndarray:
        header, position, *_ = frames[index]
        if _is_multiframe(header):
            return read_frame(open_file(str(header.filename)), position)
        return read_hounsfield(str(header.filename))

    return Image(
        origins,
        steps,
        shape=(int(grids[0, 6]), int(grids[0, 7])),
        read=read,
        identity=identity,
        missing_after=_missing_after(gaps, np.array([frame.number for frame in frames])),
    )


def _missing_after(gaps: np.ndarray, numbers: np.ndarray) -> tuple[int, ...]:
    """Tell a lost slice from a change of spacing: its gap stands alone, or the numbering skips."""
    if len(gaps) < 2:
        return ()
    neighbours = np.pad(gaps, 1, mode="reflect")
    stands_alone = gaps > 1.5 * np.maximum(neighbours[:-2], neighbours[2:])
    counted = np.abs(np.diff(numbers))
    skips = (counted > counted.min()) & (gaps > 1.5 * gaps.min())
    return tuple(np.flatnonzero(stands_alone | skips).tolist())
