"""CT slices in DICOM: their headers, and their pixels in Hounsfield units."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pydicom
from pydicom.errors import InvalidDicomError
from pydicom.filereader import read_partial
from pydicom.tag import Tag

from lidc_cad.errors import InputError
from lidc_cad.sources.records import MAX_IMAGE_SIDE, Exclusion, Slice

DAMAGED_HEADER = "DICOM file whose header is truncated or damaged"

_WANTED = ("SOPInstanceUID", "Modality", "PatientID", "SeriesInstanceUID", "ImagePositionPatient")
_TAGS: list[int] = [Tag(keyword) for keyword in _WANTED]

# Scanners fill the corners outside their field with -2000 HU or less; noise in LIDC stays above.
PADDING_BELOW = -1800
_AIR = (-1100, -900)


def index_files(paths: Iterable[str]) -> tuple[list[Slice], list[Exclusion]]:
    """Read just enough of each file to tell which CT slice it is, if any."""
    with warnings.catch_warnings(action="ignore"):  # pydicom warns of each non-conforming value
        entries = [_index_file(path) for path in paths]
    slices = [entry for entry in entries if isinstance(entry, Slice)]
    return slices, [entry for entry in entries if isinstance(entry, Exclusion)]


def read_hounsfield(path: str | Path) -> np.ndarray:
    """Decode one slice. Padding outside the scanner's field becomes NaN."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _hounsfield(pydicom.dcmread(path))
    except Exception as error:  # pydicom raises a dozen unrelated types on damaged files
        detail = str(error).partition("\n")[0].partition(" - ")[0]
        raise InputError(f"{path} is truncated or damaged ({detail})") from error


def _index_file(path: str) -> Slice | Exclusion:
    try:
        with Path(path).open("rb") as file:
            header = read_partial(file, lambda tag, *_: tag > _TAGS[-1], specific_tags=_TAGS)
        if header.Modality != "CT":
            return Exclusion(path, "DICOM file that is not a CT slice")
        return Slice(
            path,
            str(header.get("PatientID", "")),
            str(header.SeriesInstanceUID),
            str(header.SOPInstanceUID),
            float(header.ImagePositionPatient[2]),
        )
    except InvalidDicomError:
        if not path.lower().endswith(".dcm"):
            return Exclusion(path, "file that is not DICOM")
    except Exception:  # as above
        pass
    return Exclusion(path, DAMAGED_HEADER)


def _hounsfield(image: pydicom.Dataset) -> np.ndarray:
    if max(image.Rows, image.Columns) > MAX_IMAGE_SIDE or int(image.get("NumberOfFrames") or 1) > 1:
        raise ValueError(f"it is not one frame of at most {MAX_IMAGE_SIDE} pixels a side")
    stored = image.pixel_array.reshape(image.Rows, image.Columns)
    slope, intercept = float(image.RescaleSlope), float(image.RescaleIntercept)
    hu = stored * slope + intercept
    padding = hu < PADDING_BELOW
    if (declared := image.get("PixelPaddingValue")) is not None:
        # Writers confuse signed and unsigned here, so compare the bits.
        value = np.array(declared).astype(stored.dtype)
        # A padding value in the range of air cannot be told from the air in the lungs.
        if not _AIR[0] <= float(value) * slope + intercept <= _AIR[1]:
            padding |= stored == value
    hu[padding] = np.nan
    return hu
