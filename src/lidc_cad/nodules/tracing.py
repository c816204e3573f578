"""The lines around a mask, for figures and the report's viewer."""

from collections.abc import Mapping

import numpy as np
from contourpy import LineType, contour_generator

from lidc_cad.core.records import Contour


def traced(masks: Mapping[float, tuple[int, int, np.ndarray]]) -> list[Contour]:
    """Return the corners of each closed line, midway between the pixels inside and outside.

    Parameters
    ----------
    masks : mapping of float to (top, left, pixels)
        By its position in millimetres, each slice's mask and the row and column where it starts.

    Examples
    --------
    >>> (line,) = traced({2.5: (10, 20, np.ones((1, 1), bool))})
    >>> line.z, sorted(line.points.tolist())
    (2.5, [[9.5, 20.0], [10.0, 19.5], [10.0, 20.5], [10.5, 20.0]])
    """
    if not masks:
        return []
    # A call costs far more than a slice does, so all go in one picture, a blank row apart.
    positions, slices = list(masks), [pixels for *_, pixels in masks.values()]
    first_rows = np.cumsum([1, *(len(pixels) + 1 for pixels in slices)])
    picture = np.zeros((first_rows[-1], max(pixels.shape[1] for pixels in slices) + 2))
    for row, pixels in zip(first_rows[:-1], slices, strict=True):
        picture[row : row + len(pixels), 1 : 1 + pixels.shape[1]] = pixels

    contours = []
    for line in contour_generator(z=picture, line_type=LineType.Separate).lines(0.5):
        closed = np.asarray(line)[:, ::-1]  # its last point is its first
        at = np.searchsorted(first_rows, closed[0, 0] + 0.5, "right") - 1
        steps = closed[1:] - closed[:-1]
        turns = (steps != steps[np.arange(-1, len(steps) - 1)]).any(axis=1)
        top, left, _ = masks[positions[at]]
        corners = closed[:-1][turns] + (top - first_rows[at], left - 1)
        contours.append(Contour(positions[at], "", True, corners.astype(np.float32)))
    return contours
