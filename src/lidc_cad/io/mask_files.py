"""Writing arrays as NIfTI, and masks on the grid of the image that they belong to."""

import io
from collections.abc import Mapping
from pathlib import Path

import nibabel
import numpy as np
import PIL.Image
from isal import igzip

from lidc_cad.io.atomic import write_bytes
from lidc_cad.io.image import Image


def write_nifti(array: np.ndarray, affine: np.ndarray, path: Path) -> None:
    """Write (slices, rows, columns) as .nii.gz. `affine` leads from those to DICOM's axes."""
    image = nibabel.Nifti1Image(array.T, np.diag([-1, -1, 1, 1]) @ affine[:, [2, 1, 0, 3]])
    image.set_qform(image.affine, "scanner")
    image.set_sform(image.affine, "scanner")
    image.header.set_xyzt_units("mm")
    # Encoded in memory, as a library that writes the file itself may not notice a full disk.
    write_bytes(igzip.compress(image.to_bytes(), compresslevel=1, mtime=0), path)


def write_mask(masks: Mapping[int, tuple[int, int, np.ndarray]], image: Image, path: Path) -> None:
    """Write each slice's (top, left, pixels) as 1 in 0: as PNG for a 2D image, or else NIfTI."""
    voxels = np.concatenate(
        [
            np.argwhere(pixels[None]) + np.array([at, top, left])
            for at, (top, left, pixels) in masks.items()
        ]
    )
    shape, affine = image.stored_grid or _grid_through(image, min(masks), max(masks))
    if image.stored_grid:  # the file's own axes, which reading turned
        points, inverse = (
            image.origins[voxels[:, 0]] + voxels[:, 1:] @ image.steps,
            np.linalg.inv(affine),
        )
        voxels = np.rint(points @ inverse[:3, :3].T + inverse[:3, 3]).astype(int)
    whole = np.zeros(shape, np.uint8)
    whole[*voxels.T] = 1
    if image.dimensions == 3:
        write_nifti(whole, affine, path)
    else:
        PIL.Image.fromarray(255 * whole[0]).save(content := io.BytesIO(), "png")
        write_bytes(content.getvalue(), path)


def _grid_through(image: Image, first: int, last: int) -> tuple[tuple[int, ...], np.ndarray]:
    """Return an even grid that fits these slices, as NIfTI cannot hold a scan's uneven gaps."""
    affine = image.affine(first)
    if last > first:
        affine[:3, 0] = (image.origins[last] - image.origins[first]) / (last - first)
    affine[:3, 3] -= first * affine[:3, 0]
    return (len(image.origins), *image.shape), affine
