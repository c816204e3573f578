"""Reading a scan, in any format."""

from pathlib import Path

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.io.dicom_series import read_series
from lidc_cad.io.image import Image, normal_of
from lidc_cad.io.volume_files import VolumeFile, is_volume, read_scan_volume, without_padding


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
    return _as_image(read_scan_volume(path, is_ct), is_ct)


def read_acquired_volume(path: Path, modality: str) -> Image:
    """Read the same, but keep coronal or sagittal slices as they were taken.

    Such slices are told by their square pixels, where axial ones would have none.
    """
    volume = read_scan_volume(path, is_ct=False)
    sides = np.linalg.norm(volume.affine[:3, :3], axis=0)
    for order in ([0, 1, 2], [1, 0, 2], [2, 0, 1]):
        if np.isclose(sides[order[1]], sides[order[2]], rtol=0.01):
            layers = volume.layers.transpose(0, *np.add(order, 1))
            volume = volume._replace(layers=layers, affine=volume.affine[:, [*order, 3]])
            break
    return _as_image(volume, is_ct=modality == "ct")._replace(modality=modality)


def _as_image(volume: VolumeFile, is_ct: bool) -> Image:
    (voxels,), (up, down, across, origin) = volume.layers, volume.affine[:3].T
    return Image(
        origins=origin + np.arange(len(voxels))[:, None] * up,
        steps=np.array([down, across]),
        shape=voxels.shape[1:],
        read=lambda index: without_padding(voxels[index]) if is_ct else voxels[index].astype(float),
        qform_shift=volume.qform_shift,
        stored_grid=volume.stored_grid,
        thickness=float(abs(up @ normal_of(np.array([down, across])))),
    )
