"""Sizes of the largest slice in millimetres, and the size of a voxel."""

from math import sqrt

import numpy as np
from scipy.spatial.distance import pdist

from lidc_cad.features import size
from lidc_cad.features.solid import Solid


def features(solid: Solid) -> dict[str, float]:
    region, pixel = solid.largest_slice, sqrt(solid.spacing[1] * solid.spacing[2])
    sizes = size.features(region)
    lengths = ("equivalent_diameter", "major_axis", "minor_axis", "perimeter")
    edge = np.argwhere(region.boundary) * solid.spacing[1:]
    return {
        "area": sizes["area"] * pixel**2,
        "inner_area": float(region.area - len(edge)) * pixel**2,
        **{name: sizes[name] * pixel for name in lengths},
        "longest_diameter": pdist(edge).max(initial=0),
        "pixel_spacing": pixel,
        "slice_spacing": solid.spacing[0],
    }
