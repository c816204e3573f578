"""The tissue around the nodule, in three rings within its slices."""

import numpy as np

from lidc_cad.features.density import TISSUES
from lidc_cad.features.region_3d import Region3D

RINGS = {"near": (-2, -1), "middle": (-5, -2.1), "far": (-9, -5.1)}  # depths, in pixels


def features(region: Region3D) -> dict[str, float]:
    values: dict[str, float] = {}
    for ring, depths in RINGS.items():
        hu = region.layer(*depths)
        p10, median = np.percentile(hu, [10, 50])
        values |= {
            f"{ring}_mean": hu.mean(),
            f"{ring}_p10": p10,
            f"{ring}_median": median,
            f"{ring}_tissue_share": float(np.mean(hu >= TISSUES["solid"])),
            f"{ring}_lung_sd": lung.std() if len(lung := hu[hu < TISSUES["solid"]]) else 0.0,
        }
    return values
