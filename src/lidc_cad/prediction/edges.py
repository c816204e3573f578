"""Finding where a LIDC reader would have drawn the edge of someone else's mask.

Models learn from outlines that lie one pixel outside the nodule, and most other masks stop at its
edge. The image tells the two apart: LIDC's line usually lies one pixel beyond the ring of pixels on
which the image is steepest.
"""

import numpy as np
from scipy import ndimage

from lidc_cad.core.records import AIR

OFFSETS = (-1, 0, 1, 2, 3)  # pixels by which an edge may be moved outwards
# A higher power trusts the steepest ring more. docs/predict.md says how it was chosen.
_SHARPNESS = 5
_IN_SLICE_NEIGHBOURS = ndimage.generate_binary_structure(2, 1)[None]


def moved(mask: np.ndarray, pixels: int) -> np.ndarray:
    """Grow a (slices, rows, columns) mask within its slices; by negative `pixels`, shrink it."""
    change = ndimage.binary_dilation if pixels > 0 else ndimage.binary_erosion
    return change(mask, _IN_SLICE_NEIGHBOURS, abs(pixels)) if pixels else mask


def offset_weights(hu: np.ndarray, mask: np.ndarray) -> dict[int, float]:
    """Weigh each of the `OFFSETS` by how steep the image is just inside the edge that it gives.

    The weights sum to 1. In an image with no edge at all, the mask stays as it is.

    >>> disc = np.hypot(*np.ogrid[-15:16, -15:16])[None]
    >>> hu = np.interp(disc, [5, 7], [30, -850])
    >>> [max(w, key=w.get) for w in (offset_weights(hu, disc <= r) for r in (6.4, 7.4))]
    [1, 0]
    """
    slope = np.hypot(*np.gradient(np.nan_to_num(hu, nan=AIR), axis=(1, 2)))
    masks = {pixels: moved(mask, pixels) for pixels in range(min(OFFSETS) - 2, max(OFFSETS))}
    rings = {offset: masks[offset - 1] & ~masks[offset - 2] for offset in OFFSETS}
    steepness = {offset: np.median(slope[ring]) for offset, ring in rings.items() if ring.any()}
    weights = {offset: value**_SHARPNESS for offset, value in steepness.items() if value > 0}
    total = sum(weights.values())
    return {offset: float(weight / total) for offset, weight in weights.items()} or {0: 1.0}
