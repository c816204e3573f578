"""Seven measures of shape."""

from math import pi, prod, sqrt

import numpy as np

from lidc_cad.features.region_2d import Region2D, mean_and_sd


def features(region: Region2D) -> dict[str, float]:
    row, column, major_axis, minor_axis = region.ellipse
    rows, columns = region.boundary.nonzero()
    _, radial_sd = mean_and_sd(np.hypot(rows - row, columns - column))
    circle = sqrt(4 * pi * region.area)  # the circumference of the circle of equal area
    return {
        "circularity": _ratio(circle, region.perimeter),
        "roughness": _ratio(region.perimeter, region.convex_perimeter),
        "elongation": major_axis / minor_axis,
        "compactness": _ratio(region.perimeter, circle) ** 2,
        "eccentricity": sqrt(1 - (minor_axis / major_axis) ** 2),
        "extent": float(region.area / prod(region.box_shape)),
        "radial_sd": float(radial_sd),
    }


def _ratio(length: float, other: float) -> float:
    """Divide two lengths.

    A region of a pixel or two has a perimeter of 0, and counts as a circle.
    """
    return length / other if length and other else 1.0
