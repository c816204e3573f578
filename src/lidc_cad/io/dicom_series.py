"""One series of DICOM slices, whether each has a file or one file holds them all."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pydicom

from lidc_cad.core.records import DICOM, POSITION_TOLERANCE
from lidc_cad.errors import InputError, ModalityError
from lidc_cad.io.dicom_header import NOT_DICOM
from lidc_cad.io.dicom_pixels import frame_attributes, read_frame, read_hounsfield
from lidc_cad.io.folders import files_under
from lidc_cad.io.image import Identity, Image, normal_of
from lidc_cad.io.image_index import index_files
from lidc_cad.io.volume_files import ENDINGS, TwoDimensionalError

_NO_SCANS = ("SEG", "RTDOSE")


class _Frame(NamedTuple):
    header: pydicom.Dataset
    position: int  # within its file
    number: float  # within its series, as the scanner counted; NaN if it did not
    origin: np.ndarray
    grid: tuple[float, ...]  # the step to the next row and to the next column; rows; columns


def read_series(path: Path, series_uid: str, modality: str) -> Image:
    """Read the series with this UID or, if there is none, the only one of this modality.

    An empty `modality` stands for any.
    """
    series: dict[str, dict[str, pydicom.Dataset]] = defaultdict(dict)
    with warnings.catch_warnings(action="ignore"):  # of each value that breaks the standard
        for header in _headers(path, series_uid, modality):
            series[header.SeriesInstanceUID][header.SOPInstanceUID] = header  # a copy counts once
        if not series and path.is_file() and _has_no_place(path):
            raise TwoDimensionalError(f"{path} is a 2D image, with no place in the patient.")
        if not series:
            other = next((each.Modality for each in _headers(path, "", "")), None)
            if other:
                raise ModalityError(f"{path} holds no DICOM {modality}, but {other}.")
            raise InputError(
                f"{path} holds no DICOM {modality or 'image'}. Give the folder of a series, or a "
                f"file that ends in {', '.join(ENDINGS)}."
            )
        if series_uid not in series and len(series) > 1:
            lacking = f", but not {series_uid}, which the mask was drawn on" * bool(series_uid)
            raise InputError(
                f"{path} holds {len(series)} {modality} series{lacking}. Give the folder of one."
            )
        headers = list((series.get(series_uid) or next(iter(series.values()))).values())
        frames = [frame for header in headers for frame in _frames(header)]
    return _stacked(path, frames, Identity.of(headers[0], headers[0].SeriesInstanceUID))


def acquisition(header: pydicom.Dataset, measures: pydicom.Dataset) -> dict[str, Any]:
    """Return what a header says of how a scan was taken, as columns of the table of scans.

    `measures` holds the spacings. In a file of one slice, that is the header itself.
    """
    thickness = float(measures.get("SliceThickness") or np.nan)
    return {
        "pixel_spacing": float((measures.get("PixelSpacing") or [np.nan])[0]),
        "slice_spacing": abs(float(measures.get("SpacingBetweenSlices") or thickness)),
        "slice_thickness": thickness,
        "contrast": bool(header.get("ContrastBolusAgent")),
        "manufacturer": str(header.get("Manufacturer") or ""),
    }


def plane_of(file: str) -> np.ndarray:
    """Return a slice's origin and its steps down and across, as three rows; NaN if unknown."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        frame = next(_frames(pydicom.dcmread(file, force=True, stop_before_pixels=True)))
        return np.vstack([frame.origin, np.reshape(frame.grid[:6], (2, 3))])
    return np.full((3, 3), np.nan)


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
            is_wanted = (
                header.Modality == modality if modality else header.Modality not in _NO_SCANS
            )
            if is_wanted and is_slice and is_named:
                yield header


def _has_no_place(file: Path) -> bool:
    with suppress(Exception):  # a damaged file is reported as holding no image
        header = pydicom.dcmread(file, force=True, stop_before_pixels=True)
        return "Rows" in header and not ("ImagePositionPatient" in header or _is_multiframe(header))
    return False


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

    header = frames[0].header
    facts = acquisition(header, frame_attributes(header, 0, "PixelMeasuresSequence"))
    stated = facts.pop("slice_spacing")
    del facts["pixel_spacing"]
    if len(frames) == 1 and not stated > 0:
        raise InputError(f"{path} must hold two or more slices, or state its slice's thickness.")
    return Image(
        origins,
        steps,
        shape=(int(grids[0, 6]), int(grids[0, 7])),
        read=read,
        identity=identity,
        thickness=stated if len(frames) == 1 else None,
        acquisition=facts,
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
