"""Shape in three dimensions, as IBSI defines it."""

from math import pi

from lidc_cad.features.region_3d import Region3D, ratio


def features(region: Region3D) -> dict[str, float]:
    area, volume, convex_area, convex_volume, _, box_volume = region.surface
    major, minor, least = region.axes
    return {
        "sphericity": (36 * pi * volume**2) ** (1 / 3) / area,
        "surface_to_volume": area / volume,
        "elongation": ratio(minor, major, undefined=1),
        "flatness": ratio(least, major, undefined=1),
        "box_density": volume / box_volume,
        "solidity": volume / convex_volume,
        "convex_area_density": area / convex_area,
    }
