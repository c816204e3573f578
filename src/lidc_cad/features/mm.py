"""Sizes of the largest slice in millimetres, and the size of a voxel."""

from math import sqrt

import numpy as np
from scipy.spatial.distance import pdist

from lidc_cad.features import size
from lidc_cad.features.region_3d import Region3D


def features(region: Region3D) -> dict[str, float]:
    largest, pixel = region.largest_slice, sqrt(region.spacing[1] * region.spacing[2])
    sizes = size.features(largest)
    lengths = ("equivalent_diameter", "major_axis", "minor_axis", "perimeter")
    edge = np.argwhere(largest.boundary) * region.spacing[1:]
    return {
        "area": sizes["area"] * pixel**2,
        "inner_area": float(largest.area - len(edge)) * pixel**2,
        **{name: sizes[name] * pixel for name in lengths},
        "longest_diameter": pdist(edge).max(initial=0),
        "pixel_spacing": pixel,
        "slice_spacing": region.spacing[0],
    }
