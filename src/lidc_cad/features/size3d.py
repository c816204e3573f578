"""Sizes in three dimensions, as IBSI defines them."""

from lidc_cad.features.region_3d import Region3D


def features(region: Region3D) -> dict[str, float]:
    surface = region.surface
    major, minor, least = region.axes
    return {
        "volume": surface.volume,
        "voxel_volume": region.volume,
        "convex_volume": surface.convex_volume,
        "surface_area": surface.area,
        "max_diameter": surface.max_diameter,
        "major_axis": major,
        "minor_axis": minor,
        "least_axis": least,
        "height": len(region.mask) * region.spacing[0],
    }
