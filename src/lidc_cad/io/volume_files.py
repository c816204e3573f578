"""The voxels of a NIfTI, NRRD or MetaImage file, with their place in the patient."""

import logging
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lidc_cad.core.records import LUNG_BELOW, MAX_IMAGE_SIDE, PADDING_BELOW
from lidc_cad.errors import InputError, ModalityError

ENDINGS = (".mhd", ".mha", ".nii", ".nii.gz", ".nrrd", ".nhdr")
MAX_VOXELS = 2**29  # 2,048 slices of 512 x 512; LIDC's most is 764

_RAS_TO_LPS = np.diag([-1.0, -1, 1, 1])
_MILLIMETRES = {"meter": 1000, "micron": 0.001}


class TwoDimensionalError(InputError):
    """A file of a volume's format holds a 2D image."""


class VolumeFile(NamedTuple):
    """A file's layers of voxels. A scan has one layer; 3D Slicer adds more where masks overlap.

    NIfTI states its position twice, as an sform and a qform, and some programs update only one.
    `affine` follows the sform, and `qform_shift` moves a point from there to its qform place.
    """

    layers: np.ndarray  # (layers, slices, rows, columns)
    affine: np.ndarray  # 4 x 4, from (slice, row, column, 1) to DICOM's patient axes in mm
    fields: dict[str, str]  # of the header
    qform_shift: np.ndarray = np.eye(4)
    stored_grid: tuple[tuple[int, ...], np.ndarray] | None = None  # as before any turning

    def upright(self) -> "VolumeFile":
        """Swap and flip the axes until they run most nearly as a supine patient's DICOM does."""
        from nibabel import orientations

        turn = orientations.io_orientation(self.affine[[2, 1, 0, 3]])
        turned = orientations.apply_orientation(np.moveaxis(self.layers, 0, -1), turn)
        return self._replace(
            stored_grid=(self.layers.shape[1:], self.affine),
            layers=np.moveaxis(turned, -1, 0),
            affine=self.affine @ orientations.inv_ornt_aff(turn, self.layers.shape[1:]),
        )


def is_volume(path: Path) -> bool:
    return path.name.lower().endswith(ENDINGS)


def read_volume(path: Path) -> VolumeFile:
    try:
        volume = (_nifti if path.name.lower().endswith((".nii", ".nii.gz")) else _itk)(path)
    except InputError:
        raise
    except Exception as error:  # the libraries raise a dozen unrelated types on damaged files
        raise InputError(f"{path} is truncated or damaged, or lacks its data file") from error
    if not np.isfinite(volume.affine).all() or np.linalg.matrix_rank(volume.affine) < 4:
        raise InputError(f"{path} has a header that gives its voxels no size or direction")
    return volume


def read_scan_volume(path: Path, is_ct: bool = True) -> VolumeFile:
    """Read a file that must hold one scan, and turn it `upright`."""
    volume = read_volume(path)
    if len(volume.layers) != 1:
        raise InputError(f"{path} is not one 3D volume with one value a voxel")
    if is_ct and np.nanmin(volume.layers) > LUNG_BELOW:
        raise ModalityError(f"{path} holds no air, so it is a mask or is not in Hounsfield units")
    return volume.upright()


def without_padding(hu: np.ndarray) -> np.ndarray:
    """Return a slice as floats, with NaN outside the scanner's field."""
    return np.where(hu < PADDING_BELOW, np.nan, hu.astype(float))


def _nifti(path: Path) -> VolumeFile:
    import nibabel
    from isal import igzip

    nibabel.imageglobals.logger.setLevel(logging.CRITICAL)  # it prints each field that it mends
    image: Any = nibabel.load(path, mmap=False)
    _check_size(path, image.shape[:3], prod(image.shape[3:]))
    stored = image.dataobj
    # ISA-L unpacks several times faster than the zlib that NiBabel would use.
    with igzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        layout = stored.shape, stored.dtype, stored.offset, stored.slope, stored.inter
        voxels = np.asarray(type(stored)(file, layout, mmap=False))
    voxels = voxels.reshape(*image.shape[:3], -1, order="F")
    if voxels.dtype.kind not in "buif":
        raise InputError(f"{path} is not one 3D volume with one value a voxel")

    header = image.header
    unit = _MILLIMETRES.get(header.get_xyzt_units()[0], 1)
    stated = [header.get_sform(coded=True)[0], header.get_qform(coded=True)[0]]
    forms = [
        np.diag([unit, unit, unit, 1]) @ _RAS_TO_LPS @ form for form in stated if form is not None
    ] or [np.diag([*np.multiply(header.get_zooms()[:3], unit), 1])]
    sform, qform = forms[0], forms[-1]
    # A qform cannot lean, so beside the sform of a tilted gantry it says nothing.
    directions = sform[:3, :3] / np.linalg.norm(sform[:3, :3], axis=0)
    leans = not np.allclose(directions.T @ directions, np.eye(3), atol=1e-3)
    shift = np.eye(4) if leans else qform @ np.linalg.inv(sform)
    return VolumeFile(voxels.T, sform[:, [2, 1, 0, 3]], {}, shift)


def _itk(path: Path) -> VolumeFile:
    import SimpleITK as sitk

    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    _check_size(path, reader.GetSize(), reader.GetNumberOfComponents())
    image = reader.Execute()
    affine = np.eye(4)
    affine[:3, 2::-1] = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    affine[:3, 3] = image.GetOrigin()
    voxels = sitk.GetArrayFromImage(image).reshape(*image.GetSize()[::-1], -1)
    fields = {key: image.GetMetaData(key) for key in image.GetMetaDataKeys()}
    return VolumeFile(np.moveaxis(voxels, -1, 0), affine, fields)


def _check_size(path: Path, shape: tuple[int, ...], layers: int) -> None:
    if len(shape) != 3:
        kind = TwoDimensionalError if len(shape) == 2 else InputError
        raise kind(f"{path} is not one 3D volume with one value a voxel")
    if max(shape) > MAX_IMAGE_SIDE or prod(shape) * layers > MAX_VOXELS:
        raise InputError(
            f"{path} is past the limit of {MAX_IMAGE_SIDE} voxels a side, or {MAX_VOXELS:,} in all"
        )
