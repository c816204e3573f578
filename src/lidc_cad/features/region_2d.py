"""A nodule's pixels on one slice, and what several families need to know of them."""

from functools import cached_property

import numpy as np

from lidc_cad.core.patch import Patch
from lidc_cad.core.records import AIR
from lidc_cad.features import geometry
from lidc_cad.nodules.window import window

MARGIN = 6  # pixels kept around the mask's box: the reach of the widest Gabor kernel

# In degrees from the row direction towards the bottom of the image, as in scikit-image.
ANGLES = (0, 45, 90, 135)


class Region2D:
    """One slice's pixels and mask, cut or padded to the mask's box plus `MARGIN` on every side.

    `hu` is in Hounsfield units if `is_ct`, and otherwise in z-scores.
    """

    def __init__(self, pixels: np.ndarray, mask: np.ndarray, is_ct: bool = True) -> None:
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if not len(rows):
            raise ValueError("the mask is empty")
        self.box_shape = int(rows[-1] - rows[0]) + 1, int(columns[-1] - columns[0]) + 1
        corner = int(rows[0]) - MARGIN, int(columns[0]) - MARGIN
        shape = self.box_shape[0] + 2 * MARGIN, self.box_shape[1] + 2 * MARGIN

        self.mask = window(mask, corner, shape, False)
        cut = window(pixels, corner, shape, np.nan)
        self.in_field = np.isfinite(cut)
        self.is_ct, self.hu = is_ct, filled(cut, self.in_field, is_ct)
        self.area = np.count_nonzero(self.mask)

    @classmethod
    def of(cls, patch: Patch) -> "Region2D":
        at = patch.largest_slice
        return cls(patch.pixels[at], patch.mask[at], patch.modality == "ct")

    @cached_property
    def boundary(self) -> np.ndarray:
        return geometry.boundary(self.mask)

    @cached_property
    def perimeter(self) -> float:
        return geometry.perimeter(self.boundary)

    @cached_property
    def convex_mask(self) -> np.ndarray:
        return geometry.convex_hull(self.mask)

    @cached_property
    def convex_perimeter(self) -> float:
        return geometry.perimeter(geometry.boundary(self.convex_mask))

    @cached_property
    def ellipse(self) -> tuple[float, float, float, float]:
        """The centre's row and column, then the major and minor axis."""
        return geometry.ellipse(self.mask)


def filled(pixels: np.ndarray, in_field: np.ndarray, is_ct: bool) -> np.ndarray:
    """Fill what lies outside the image: with air in CT, and otherwise with the rest's mean."""
    return np.where(
        in_field, pixels, AIR if is_ct or not in_field.any() else pixels[in_field].mean()
    )


def mean_and_sd(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Summarise along the last axis. The SD divides by n - 1, and is 0 for one value."""
    count = values.shape[-1]
    mean = values.sum(axis=-1, keepdims=True) / count
    return mean[..., 0], np.sqrt(np.square(values - mean).sum(axis=-1) / max(count - 1, 1))
