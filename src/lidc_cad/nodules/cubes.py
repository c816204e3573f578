"""Resampling a nodule into a cube of one size and spacing, as networks need."""

from math import ceil

import numpy as np

from lidc_cad.core.patch import Patch


def reach(size: int, spacing: float, voxel: float) -> int:
    """Return how many of a scan's voxels of this side a cube needs on each side of its centre."""
    return ceil((size - 1) / 2 * spacing / voxel)


def cube(patch: Patch, centre: np.ndarray, size: int, spacing: float) -> Patch:
    """Interpolate linearly around `centre`, a place in the patient. A mask counts from half.

    The cube's axes are the scan's, as in a supine patient's DICOM. Where the scan has no value, CT
    has air, and other modalities 0. The patch of a 2D image gives a square.
    """
    patch = patch.supine()
    axes, origin = patch.affine[:3, :3] / patch.spacing, patch.affine[:3, 3]
    known = [
        np.arange(count) * step
        for count, step in zip(patch.pixels.shape, patch.spacing, strict=True)
    ]
    known[0] = known[0] if patch.heights is None else patch.heights
    offsets = (np.arange(size) - (size - 1) / 2) * spacing
    wanted = [middle + offsets for middle in np.linalg.solve(axes, centre - origin)]
    wanted[0] = known[0] if patch.is_flat else wanted[0]
    weights = list(map(_weights, known, wanted))
    pixels = _resampled(patch.padded - patch.padding, weights) + patch.padding
    masks = np.zeros((len(patch.masks), *pixels.shape), bool)
    for result, mask in zip(masks, patch.masks, strict=True):
        box = [np.flatnonzero(mask.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
        if mask.any():  # only its own box is worth the work
            own = [each[:, at] for each, at in zip(weights, box, strict=True)]
            result[:] = _resampled(mask[np.ix_(*box)], own) >= 0.5
    affine = np.eye(4)
    affine[:3] = np.column_stack([axes * spacing, origin + axes @ [each[0] for each in wanted]])
    return Patch(pixels, masks, affine, patch.modality, is_flat=patch.is_flat)


def _weights(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the (wanted, known) matrix that interpolates along one axis, with 0 beyond it."""
    place = np.interp(wanted, known, np.arange(len(known)))
    is_inside = (known[0] - 1e-3 <= wanted) & (wanted <= known[-1] + 1e-3)
    weights = (1 - np.abs(np.subtract.outer(place, np.arange(len(known))))).clip(0)
    return (weights * is_inside[:, None]).astype(np.float32)


def _resampled(values: np.ndarray, weights: list[np.ndarray]) -> np.ndarray:
    up, down, across = weights
    return np.tensordot(up, down @ values.astype(np.float32) @ across.T, axes=1)
