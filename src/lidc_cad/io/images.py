"""Reading a scan, in any format."""

from pathlib import Path

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.io.dicom_series import read_series
from lidc_cad.io.image import Image, normal_of
from lidc_cad.io.volume_files import is_volume, read_scan_volume, without_padding


def read_image(path: Path, series_uid: str = "", modality: str = "CT") -> Image:
    """Read a DICOM folder, a multi-frame DICOM file, or a NIfTI, NRRD or MetaImage file.

    `series_uid` picks one of a folder's series. `modality` is DICOM's code for the kind of scan
    that is wanted, such as "CT" or "MR". DICOM slices are decoded only when they are read.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_file() and is_volume(path):
        image = read_volume_image(path, is_ct=modality == "CT")
    else:
        image = read_series(path, series_uid, modality)
    if len(image.origins) < 2:
        raise InputError(f"{path} must hold two or more slices.")
    return image._replace(modality=modality.lower())


def read_volume_image(path: Path, is_ct: bool = True) -> Image:
    """Read a file that holds a whole scan, turned to lie as a supine patient's DICOM does."""
    volume = read_scan_volume(path, is_ct)
    (voxels,), (up, down, across, origin) = volume.layers, volume.affine[:3].T
    return Image(
        origins=origin + np.arange(len(voxels))[:, None] * up,
        steps=np.array([down, across]),
        shape=voxels.shape[1:],
        read=lambda index: without_padding(voxels[index]) if is_ct else voxels[index].astype(float),
        qform_shift=volume.qform_shift,
        thickness=float(abs(up @ normal_of(np.array([down, across])))),
    )
