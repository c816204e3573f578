"""Telling the filled outline of one nodule from a click, a line, a ring or several nodules.

Every outline that LIDC's readers drew passes.
"""

import numpy as np
from scipy import ndimage

from lidc_cad.features.density import TISSUES
from lidc_cad.features.geometry import ellipse

_MOST_ELONGATION = 4.5  # LIDC's most is 4.2
_LEAST_FILLED = 0.7  # LIDC's most hollow cavity leaves 0.76
_WIDEST_GAP = 15  # mm between pieces; LIDC's widest is 12.6
_MOST_SKIPPED = 3  # slices
_WIDEST_DAB = 7  # pixels


def outline_fault(mask: np.ndarray, spacing: tuple[float, ...]) -> str | None:
    """Say why a (slices, rows, columns) mask is no outline, or give None if it is one."""
    areas = mask.sum(axis=(1, 2))
    largest = mask[areas.argmax()]
    if largest.sum() < _LEAST_FILLED * ndimage.binary_fill_holes(largest).sum():
        return "it is hollow, as a contour is before it is filled. Fill it"
    if not ndimage.binary_erosion(largest).any():
        return "it is a point or a line, under 3 pixels wide. Outline the whole nodule"
    if (gap := _gap_between_pieces(mask, spacing)) > _WIDEST_GAP:
        return (
            f"it has pieces {gap:.0f} mm apart. Give each nodule its own label, and remove strays"
        )
    is_strokes = ndimage.binary_opening(largest, np.ones((2, 2))).sum() < areas.max() / 2
    *_, length, width = ellipse(largest)
    if is_strokes or length > _MOST_ELONGATION * width:
        return "it is a line, as drawn to measure a diameter. Outline the whole nodule"
    drawn = np.flatnonzero(areas)
    skipped = np.diff(drawn) - 1
    if skipped.sum() > _MOST_SKIPPED or (len(drawn) > 2 and skipped.all()):
        return "it skips the slices between those drawn. Outline those too, or interpolate them"
    return None


def is_dab(hu: np.ndarray, mask: np.ndarray) -> bool:
    """Whether a small mask on one slice lies within something larger, as a click with a brush does.

    Nearly all pixels around such a mask are as dense as its own. A faint nodule is too, so only
    solid tissue counts.
    """
    level = np.median(hu[mask])
    around = hu[ndimage.binary_dilation(mask, iterations=2) & ~mask]
    is_within = level > TISSUES["solid"] and np.mean(around > level - 100) > 0.8
    return bool(is_within and ellipse(mask)[3] <= _WIDEST_DAB)


def _gap_between_pieces(mask: np.ndarray, spacing: tuple[float, ...]) -> float:
    """Return the distance from the largest piece to the piece that is furthest from it."""
    pieces, count = ndimage.label(mask, np.ones((3, 3, 3)))
    if count == 1:
        return 0
    largest = 1 + np.bincount(pieces.ravel())[1:].argmax()
    distances = ndimage.distance_transform_edt(pieces != largest, spacing)
    return float(np.max(ndimage.minimum(distances[mask], pieces[mask], np.arange(1, count + 1))))
