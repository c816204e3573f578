"""Seven sizes, in pixels."""

from math import pi, sqrt

import numpy as np

from lidc_cad.features.region_2d import Region2D


def features(region: Region2D) -> dict[str, float]:
    _, _, major_axis, minor_axis = region.ellipse
    return {
        "area": float(region.area),
        "convex_area": float(np.count_nonzero(region.convex_mask)),
        "perimeter": region.perimeter,
        "convex_perimeter": region.convex_perimeter,
        "equivalent_diameter": sqrt(4 * region.area / pi),
        "major_axis": major_axis,
        "minor_axis": minor_axis,
    }
