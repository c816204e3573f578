"""Shape in three dimensions, as IBSI defines it."""

from math import pi

import numpy as np

from lidc_cad.features.solid import Solid, ratio


def features(solid: Solid) -> dict[str, float]:
    vertices, area, volume = solid.mesh
    major, minor, least = solid.axes
    return {
        "sphericity": (36 * pi * volume**2) ** (1 / 3) / area,
        "surface_to_volume": area / volume,
        "elongation": ratio(minor, major, undefined=1),
        "flatness": ratio(least, major, undefined=1),
        "box_density": volume / np.ptp(vertices, axis=0).prod(),
        "solidity": volume / solid.hull.volume,
        "convex_area_density": area / solid.hull.area,
    }
