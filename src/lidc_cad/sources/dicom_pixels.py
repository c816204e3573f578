"""A DICOM slice's pixels, in Hounsfield units."""

import warnings
from pathlib import Path

import numpy as np
import pydicom
from pydicom import uid

from lidc_cad.errors import InputError
from lidc_cad.sources.records import MAX_IMAGE_SIDE, PADDING_BELOW

MAX_FILE_BYTES = 64 * 2**20  # twice the pixels of the largest slice allowed
_AIR = (-1100, -900)
_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)


def read_hounsfield(path: str | Path) -> np.ndarray:
    """Decode one slice. Padding outside the scanner's field becomes NaN."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of 64 MB for a slice")
        with warnings.catch_warnings(action="ignore"):  # of each value that breaks the standard
            image = pydicom.dcmread(path, force=True)
            hu = _decode(image, path)
            hu[(hu < PADDING_BELOW) | _declared_padding(image, hu)] = np.nan
            return hu
    except InputError:
        raise
    except Exception as error:  # pydicom raises a dozen unrelated types on damaged files
        detail = str(error).partition("\n")[0].partition(" - ")[0]
        raise InputError(f"{path} is truncated or damaged ({detail})") from error


def _decode(image: pydicom.Dataset, path: str | Path) -> np.ndarray:
    shape = image.Rows, image.Columns
    if max(shape) > MAX_IMAGE_SIDE or int(image.get("NumberOfFrames") or 1) > 1:
        raise InputError(f"{path} is past the limit of one frame of {MAX_IMAGE_SIDE} pixels a side")
    if "RescaleSlope" not in image or "RescaleIntercept" not in image:
        raise ValueError("it has no rescale slope and intercept to give Hounsfield units")
    syntax = image.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian).value
    if syntax in _LOSSY or image.get("LossyImageCompression") == "01":
        raise InputError(f"{path} has been through lossy compression, which changes its features")
    if not syntax.is_compressed:
        return _rescaled(image, image.pixel_array.reshape(shape))

    import SimpleITK as sitk  # pydicom needs plug-ins for the codecs that SimpleITK has built in

    if not image.PixelData:  # pydicom drops the pixels of a truncated file
        raise EOFError("no pixels")
    decoded = sitk.ReadImage(str(path), sitk.sitkFloat64, imageIO="GDCMImageIO")
    return sitk.GetArrayFromImage(decoded).reshape(shape)


def _rescaled(image: pydicom.Dataset, stored: np.ndarray) -> np.ndarray:
    hu = stored.astype(np.float32)  # exact for CT's values, and half the memory to fill
    hu *= float(image.RescaleSlope)
    hu += float(image.RescaleIntercept)
    return hu


def _declared_padding(image: pydicom.Dataset, hu: np.ndarray) -> np.ndarray | bool:
    if (value := image.get("PixelPaddingValue")) is None:
        return False
    limit = image.get("PixelPaddingRangeLimit")
    # Writers confuse signed and unsigned here, so go by the bits.
    stored = np.array([value, value if limit is None else limit])
    low, high = sorted(_rescaled(image, stored.astype("i2" if image.PixelRepresentation else "u2")))
    # Padding in the range of air cannot be told from the air in the lungs.
    return (low <= hu) & (hu <= high) & ((hu < _AIR[0]) | (hu > _AIR[1]))
