"""A DICOM slice's pixels, in the scan's own units: for CT, Hounsfield units."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pydicom
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels import pixel_array

from lidc_cad.core.records import MAX_IMAGE_SIDE, PADDING_BELOW
from lidc_cad.errors import InputError

MAX_FILE_BYTES = 64 * 2**20  # twice the pixels of the largest slice allowed
_PIXEL_FORMAT = ["Rows", "Columns", "SamplesPerPixel", "PixelRepresentation"]
_PIXEL_FORMAT += ["BitsAllocated", "BitsStored", "HighBit"]
_AIR = (-1100, -900)
_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)


def read_hounsfield(path: str | Path) -> np.ndarray:
    """Decode a file of one slice. In CT, padding outside the scanner's field becomes NaN."""
    return read_parts(path, lambda whole: [whole])[0]


def read_parts(path: str | Path, cut: Callable[[np.ndarray], list[np.ndarray]]) -> list[np.ndarray]:
    """Decode only the parts that `cut` takes from a slice's stored values, which saves time."""
    with _explaining(path):
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of 64 MB for a slice")
        image = pydicom.dcmread(path, force=True)
        _check(image, path, most_frames=1)
        return [_in_units(image, 0, part) for part in cut(_stored(image, 0))]


def read_frame(image: pydicom.Dataset, index: int) -> np.ndarray:
    """Decode one slice of a multi-frame file that has been opened, as `read_hounsfield` does."""
    with _explaining(path := str(image.filename)):
        _check(image, path, most_frames=MAX_IMAGE_SIDE)
        return _in_units(image, index, _stored(image, index))


def frame_attributes(image: pydicom.Dataset, index: int, sequence: str) -> pydicom.Dataset:
    """Return the item of `sequence` that applies to a frame: its own, or the one that all share.

    A file of one slice has no such sequences, and holds their attributes itself.
    """
    own = image.get("PerFrameFunctionalGroupsSequence", [])[index : index + 1]
    groups = [*own, *image.get("SharedFunctionalGroupsSequence", [])]
    return next((group[sequence][0] for group in groups if sequence in group), image)


@contextmanager
def _explaining(path: str | Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of each value that breaks the standard
            yield
    except InputError:
        raise
    except Exception as error:  # pydicom raises a dozen unrelated types on damaged files
        detail = str(error).partition("\n")[0].partition(" - ")[0]
        raise InputError(f"{path} is truncated or damaged ({detail})") from error


def _check(image: pydicom.Dataset, path: str | Path, most_frames: int) -> None:
    frames = int(image.get("NumberOfFrames") or 1)
    if max(image.Rows, image.Columns) > MAX_IMAGE_SIDE or frames > most_frames:
        limit = "one frame" if most_frames == 1 else f"{most_frames} frames"
        raise InputError(f"{path} is past the limit of {limit} of {MAX_IMAGE_SIDE} pixels a side")
    syntax = image.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian).value
    if syntax in _LOSSY or image.get("LossyImageCompression") == "01":
        raise InputError(f"{path} has been through lossy compression, which changes its features")


def _stored(image: pydicom.Dataset, index: int) -> np.ndarray:
    syntax, shape = image.file_meta.TransferSyntaxUID, (image.Rows, image.Columns)
    if syntax.is_compressed:
        return _decompressed(image, index).reshape(shape)
    is_plain = syntax.is_little_endian and image.BitsStored == image.BitsAllocated == 16
    if is_plain and len(image.PixelData) == 2 * shape[0] * shape[1]:  # as most CT is, and faster
        return np.ndarray(shape, "<i2" if image.PixelRepresentation else "<u2", image.PixelData)
    return pixel_array(image, index=index).reshape(shape)


def _in_units(image: pydicom.Dataset, index: int, stored: np.ndarray) -> np.ndarray:
    scale = frame_attributes(image, index, "PixelValueTransformationSequence")
    is_ct = image.Modality == "CT"
    if is_ct and not ("RescaleSlope" in scale and "RescaleIntercept" in scale):
        raise ValueError("it has no rescale slope and intercept to give Hounsfield units")
    values = _rescaled(scale, stored)
    if is_ct:
        values[(values < PADDING_BELOW) | _declared_padding(image, scale, values)] = np.nan
    return values


def _decompressed(image: pydicom.Dataset, index: int) -> np.ndarray:
    """Return a frame's stored values. SimpleITK has built in the codecs that pydicom lacks.

    It reads only files, and would rescale the values and invert MONOCHROME1. So it gets a file
    with nothing but this frame.
    """
    import SimpleITK as sitk

    bare = pydicom.Dataset()
    for keyword in _PIXEL_FORMAT:
        bare.add(image[keyword])
    bare.SOPClassUID, bare.SOPInstanceUID = uid.CTImageStorage, image.SOPInstanceUID
    bare.PhotometricInterpretation, bare.file_meta = "MONOCHROME2", pydicom.FileMetaDataset()
    bare.file_meta.TransferSyntaxUID = image.file_meta.TransferSyntaxUID
    frames = int(image.get("NumberOfFrames") or 1)
    bare.PixelData = encapsulate([get_frame(image.PixelData, index, number_of_frames=frames)])
    with TemporaryDirectory() as folder:
        bare.save_as(file := Path(folder, "frame.dcm"), enforce_file_format=True)
        return sitk.GetArrayFromImage(sitk.ReadImage(str(file), imageIO="GDCMImageIO"))


def _rescaled(scale: pydicom.Dataset, stored: np.ndarray) -> np.ndarray:
    values = stored.astype(np.float32)  # exact for CT's values, and half the memory to fill
    values *= float(scale.get("RescaleSlope", 1))
    values += float(scale.get("RescaleIntercept", 0))
    return values


def _declared_padding(
    image: pydicom.Dataset, scale: pydicom.Dataset, hu: np.ndarray
) -> np.ndarray | bool:
    if (value := image.get("PixelPaddingValue")) is None:
        return False
    limit = image.get("PixelPaddingRangeLimit")
    # Writers confuse signed and unsigned here, so go by the bits.
    stored = np.array([value, value if limit is None else limit])
    low, high = sorted(_rescaled(scale, stored.astype("i2" if image.PixelRepresentation else "u2")))
    # Padding in the range of air cannot be told from the air in the lungs.
    return (low <= hu) & (hu <= high) & ((hu < _AIR[0]) | (hu > _AIR[1]))
