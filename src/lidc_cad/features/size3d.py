"""Sizes in three dimensions, as IBSI defines them."""

from scipy.spatial.distance import pdist

from lidc_cad.features.solid import Solid


def features(solid: Solid) -> dict[str, float]:
    vertices, area, volume = solid.mesh
    major, minor, least = solid.axes
    return {
        "volume": volume,
        "voxel_volume": solid.volume,
        "convex_volume": solid.hull.volume,
        "surface_area": area,
        "max_diameter": pdist(vertices[solid.hull.vertices]).max(),
        "major_axis": major,
        "minor_axis": minor,
        "least_axis": least,
        "height": len(solid.mask) * solid.spacing[0],
    }
