"""Whole scans as MetaImage, NIfTI or NRRD files, named by their series UID."""

import re
from pathlib import Path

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
MAX_VOXELS = 2**29  # 2,048 slices of 512 x 512; LIDC's most is 764


def identify(path: str) -> Slice | Exclusion:
    if named := re.search(r"[0-9]+(\.[0-9]+){2,}", Path(path).name):
        return Slice(path, "", named[0], "", np.nan, VOLUME)
    return Exclusion(path, "volume with no series UID in its name")


class Volume:
    """A scan turned to lie as a supine patient's DICOM does, whatever the file's axes."""

    def __init__(self, path: str, series_uid: str) -> None:
        import SimpleITK as sitk

        reader = sitk.ImageFileReader()
        reader.SetFileName(path)
        try:
            reader.ReadImageInformation()
            size = reader.GetSize()
            if len(size) != 3 or reader.GetNumberOfComponents() != 1:
                raise InputError(f"{path} is not one 3D volume")
            if max(size) > MAX_IMAGE_SIDE or np.prod(size) > MAX_VOXELS:
                raise InputError(
                    f"{path} is past the limit of {MAX_IMAGE_SIDE} voxels a side, "
                    f"or {MAX_VOXELS:,} in all"
                )
            self._image = image = reader.Execute()  # kept, as the array below is a view of it
        except RuntimeError as error:
            raise InputError(f"{path} is truncated or damaged, or lacks its data file") from error

        direction = np.reshape(image.GetDirection(), (3, 3))
        axes = np.abs(direction).argmax(axis=1)  # the file's axes along the patient's x, y and z
        if len(set(axes)) != 3:
            raise InputError(f"{path} is oblique, so its slices are not the scan's")
        x, y, z = (slice(None, None, int(np.sign(direction[i, axes[i]]))) for i in range(3))
        self._voxels = sitk.GetArrayViewFromImage(image).transpose(2 - axes[::-1])[z, y, x]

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
