"""Whole scans as MetaImage, NIfTI or NRRD files, named by their series UID."""

import gzip
import re
import zlib
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.sources.pylidc_db import slice_positions
from lidc_cad.sources.records import (
    MAX_IMAGE_SIDE,
    PADDING_BELOW,
    POSITION_TOLERANCE,
    VOLUME,
    Exclusion,
    Slice,
)

ENDINGS = (".mhd", ".mha", ".nii", ".nii.gz", ".nrrd", ".nhdr")
DATA_ENDINGS = (".raw", ".zraw", ".raw.gz")  # the voxels beside a .mhd or .nhdr header
_LIDC_UID = re.compile(re.escape("1.3.6.1.4.1.14519.5.2.1.6279.6001.") + "[0-9]+")
LUNG_BELOW = -500  # HU
MAX_VOXELS = 2**29  # 2,048 slices of 512 x 512; LIDC's most is 764


def identify(path: str) -> Slice | Exclusion:
    name = Path(path).name
    if numbers := _LIDC_UID.findall(name) or re.findall(r"[0-9]+(?:\.[0-9]+){2,}", name):
        return Slice(path, "", max(numbers, key=len), "", np.nan, VOLUME)  # not a date beside it
    return Exclusion(path, "volume with no series UID in its name")


def read_image(path: str) -> Any:
    """Read a volume file as a SimpleITK image."""
    import SimpleITK as sitk

    reader = sitk.ImageFileReader()
    reader.SetFileName(path)
    try:
        reader.ReadImageInformation()
        size = reader.GetSize()
        if len(size) != 3 or reader.GetNumberOfComponents() != 1:
            raise InputError(f"{path} is not one 3D volume with one value a voxel")
        if max(size) > MAX_IMAGE_SIDE or prod(size) > MAX_VOXELS:
            raise InputError(
                f"{path} is past the limit of {MAX_IMAGE_SIDE} voxels a side, "
                f"or {MAX_VOXELS:,} in all"
            )
        if reader.HasMetaDataKey("vox_offset"):  # ITK fills a short NIfTI file with zeros
            offset, bits = (float(reader.GetMetaData(key)) for key in ("vox_offset", "bitpix"))
            with gzip.open(path) if path.lower().endswith(".gz") else Path(path).open("rb") as file:
                file.seek(int(offset + prod(size) * bits / 8) - 1)
                if not file.read(1):
                    raise EOFError
        return reader.Execute()
    except (RuntimeError, EOFError, OSError, zlib.error) as error:
        raise InputError(f"{path} is truncated or damaged, or lacks its data file") from error


def read_hounsfield_image(path: str) -> Any:
    import SimpleITK as sitk

    image = read_image(path)
    if sitk.GetArrayViewFromImage(image).min() > LUNG_BELOW:
        raise InputError(f"{path} holds no air, so it is a mask or is not in Hounsfield units")
    return image


class Volume:
    """A scan turned to lie as a supine patient's DICOM does, whatever the file's axes."""

    def __init__(self, path: str, series_uid: str) -> None:
        import SimpleITK as sitk

        self._image = image = read_hounsfield_image(path)  # kept, as the array is a view of it
        direction = np.reshape(image.GetDirection(), (3, 3))
        axes = np.abs(direction).argmax(axis=1)  # the file's axes along the patient's x, y and z
        if len(set(axes)) != 3:
            raise InputError(f"{path} is oblique, so its slices are not the scan's")
        x, y, z = (slice(None, None, int(np.sign(direction[i, axes[i]]))) for i in range(3))
        self._voxels = sitk.GetArrayViewFromImage(image).transpose(2 - axes[::-1])[z, y, x]

        self.spacing = image.GetSpacing()[axes[0]], image.GetSpacing()[axes[2]]

        # A volume's header cannot express uneven spacing, so a whole scan takes LIDC's positions.
        self._positions = np.array(slice_positions(series_uid))
        if len(self._positions) != len(self._voxels):
            step = image.GetSpacing()[axes[2]] * direction[2, axes[2]]
            self._positions = (image.GetOrigin()[2] + step * np.arange(len(self._voxels)))[z]

    def slice_at(self, z: float, prone: bool) -> np.ndarray:
        """Give a slice in Hounsfield units, with padding as NaN."""
        gaps = np.abs(self._positions - z)
        if gaps.min() >= POSITION_TOLERANCE:
            raise InputError("its slice is not in its scan's volume")
        hu = self._voxels[gaps.argmin()].astype(float)
        hu[hu < PADDING_BELOW] = np.nan
        return hu[::-1, ::-1] if prone else hu
