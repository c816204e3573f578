"""Whole scans as MetaImage, NIfTI or NRRD files, named by their series UID."""

import re
from pathlib import Path

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.sources.pylidc_db import slice_positions
from lidc_cad.sources.records import POSITION_TOLERANCE, VOLUME, Exclusion, Slice
from lidc_cad.sources.volume_files import read_scan_volume, without_padding

DATA_ENDINGS = (".raw", ".zraw", ".raw.gz")  # the voxels beside a .mhd or .nhdr header
_LIDC_UID = re.compile(re.escape("1.3.6.1.4.1.14519.5.2.1.6279.6001.") + "[0-9]+")


def identify(path: str) -> Slice | Exclusion:
    name = Path(path).name
    if numbers := _LIDC_UID.findall(name) or re.findall(r"[0-9]+(?:\.[0-9]+){2,}", name):
        return Slice(path, "", max(numbers, key=len), "", np.nan, VOLUME)  # not a date beside it
    return Exclusion(path, "volume with no series UID in its name")


class Volume:
    """A scan turned to lie as a supine patient's DICOM does, whatever the file's axes."""

    def __init__(self, path: str, series_uid: str) -> None:
        volume = read_scan_volume(Path(path))
        (self._voxels,), affine = volume.layers, volume.affine
        step, _, pixel = np.linalg.norm(affine[:3, :3], axis=0).tolist()
        self.spacing = pixel, step

        # A volume's header cannot express uneven spacing, so a whole scan takes LIDC's positions.
        self._positions = np.array(slice_positions(series_uid))
        if len(self._positions) != len(self._voxels):
            self._positions = affine[2, 3] + affine[2, 0] * np.arange(len(self._voxels))

    def slice_at(self, z: float, prone: bool) -> np.ndarray:
        """Give a slice in Hounsfield units, with padding as NaN."""
        gaps = np.abs(self._positions - z)
        if gaps.min() >= POSITION_TOLERANCE:
            raise InputError("its slice is not in its scan's volume")
        hu = without_padding(self._voxels[gaps.argmin()])
        return hu[::-1, ::-1] if prone else hu
