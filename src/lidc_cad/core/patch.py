"""A nodule cut out of its scan."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lidc_cad.core.records import AIR


@dataclass(frozen=True, eq=False)
class Patch:
    """The pixels around a nodule, and each annotation's mask of it. `nodules.crop` makes one.

    Parameters
    ----------
    pixels : (slices, rows, columns) float array
        For CT, Hounsfield units, and otherwise z-scores. NaN where the scan has no value.
    masks : (annotations, slices, rows, columns) bool array
    affine : (4, 4) array
        From (slice, row, column, 1) to millimetres in DICOM's patient axes.
    modality : str
        "ct", "mr", "us" or "other".
    heights : (slices,) array, optional
        The millimetres from the first slice to each, where the affine's even step may be off.
    is_flat : bool
        Whether it is cut from a 2D image.

    Examples
    --------
    >>> patch = Patch.of(np.zeros((2, 3, 3)), np.ones((2, 3, 3), bool), spacing=(2.5, 0.7, 0.7))
    >>> patch.masks.shape, patch.spacing
    ((1, 2, 3, 3), (2.5, 0.7, 0.7))
    """

    pixels: np.ndarray
    masks: np.ndarray
    affine: np.ndarray
    modality: str = "ct"
    heights: np.ndarray | None = None
    is_flat: bool = False

    @classmethod
    def of(cls, pixels: np.ndarray, votes: np.ndarray, spacing: tuple[float, ...]) -> Self:
        """Make a patch from a user's arrays. `votes` is a mask, or counts each voxel's readers."""
        pixels, votes = np.asarray(pixels), np.asarray(votes)
        if votes.dtype != bool and (votes.astype(np.uint8) != votes).any():
            raise ValueError("the mask must be boolean or count readers, not hold their shares")
        if len(spacing) != 3 or not all(0 < step < np.inf for step in spacing):
            raise ValueError(f"spacing must be three positive numbers, not {spacing}")
        if pixels.ndim != 3 or pixels.shape != votes.shape or not votes.any():
            raise ValueError(
                f"pixels {pixels.shape} and a mask {votes.shape}, not empty, must be one 3D shape"
            )
        masks = (
            votes[None] if votes.dtype == bool else np.less.outer(range(int(votes.max())), votes)
        )
        step, down, across = spacing
        affine = np.array([[0, 0, across, 0], [0, down, 0, 0], [step, 0, 0, 0], [0, 0, 0, 1.0]])
        return cls(pixels, masks, affine)

    @cached_property
    def spacing(self) -> tuple[float, ...]:
        """The millimetres between slices, rows and columns."""
        return tuple(np.sqrt(np.square(self.affine[:3, :3]).sum(axis=0)).tolist())

    @cached_property
    def votes(self) -> np.ndarray:
        """How many of the masks hold each voxel, as (slices, rows, columns)."""
        return self.masks.sum(axis=0, dtype=np.uint8)

    @property
    def padded(self) -> np.ndarray:
        """The pixels without NaN: air for CT, and otherwise the image's mean, which is 0."""
        return np.nan_to_num(self.pixels, nan=self.padding)

    @property
    def padding(self) -> float:
        return AIR if self.modality == "ct" else 0.0

    @property
    def pmap(self) -> np.ndarray:
        """The share of the masks that hold each voxel."""
        return self.votes / np.float32(max(len(self.masks), 1))

    @cached_property
    def mask(self) -> np.ndarray:
        """The voxels with at least half of the most votes. With one mask, that mask."""
        if len(self.masks) == 1:
            return self.masks[0]
        return self.votes >= (int(self.votes.max()) + 1) // 2

    @property
    def largest_slice(self) -> int:
        return int(self.mask.sum(axis=(1, 2)).argmax()) if len(self.mask) > 1 else 0

    def with_mask(self, mask: np.ndarray) -> Self:
        """Return the same pixels with this (slices, rows, columns) mask alone."""
        return replace(self, masks=mask[None])

    def supine(self) -> Self:
        """Turn the slices as DICOM usually shows them; see `usual_axes`."""
        pixels, masks, affine = self.pixels, self.masks, self.affine.copy()
        is_swapped, flipped = usual_axes(affine[:3, 1:3].T)
        if is_swapped:
            pixels, masks, affine = pixels.mT, masks.mT, affine[:, [0, 2, 1, 3]]
        for axis in (each + 1 for each in flipped):
            pixels, masks = np.flip(pixels, axis), np.flip(masks, axis + 1)
            affine[:, 3] += affine[:, axis] * (pixels.shape[axis] - 1)
            affine[:, axis] *= -1
        return replace(self, pixels=pixels, masks=masks, affine=affine)


def usual_axes(steps: np.ndarray) -> tuple[bool, tuple[int, ...]]:
    """Say whether to swap a slice's two axes, and which to flip after that.

    `steps` is (2, 3): to the next row, and to the next column. Axial rows then count towards the
    back, and others towards the feet. Columns count towards the left or, if sagittal, the back.
    """
    (a, b, c), (d, e, f) = steps.tolist()
    normal = [abs(b * f - c * e), abs(c * d - a * f), abs(a * e - b * d)]
    across, down = (axis for axis in range(3) if axis != normal.index(max(normal)))
    is_swapped = bool(abs(steps[0, across]) > abs(steps[0, down]))
    rows, columns = steps[::-1] if is_swapped else steps
    are_reversed = (rows[down] > 0 if down == 2 else rows[down] < 0), columns[across] < 0
    return is_swapped, tuple(axis for axis in (0, 1) if are_reversed[axis])
