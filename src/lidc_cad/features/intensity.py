"""Nine statistics of the nodule and of the rest of its bounding box."""

import numpy as np

from lidc_cad.features.region_2d import MARGIN, Region2D, mean_and_sd


def features(region: Region2D) -> dict[str, float]:
    nodule, background = _summary(region.hu[region.mask]), _summary(_background(region))
    return {
        **nodule,
        **{f"background_{name}": value for name, value in background.items()},
        "difference": abs(nodule["mean"] - background["mean"]),
    }


def _background(region: Region2D) -> np.ndarray:
    """Take the box's other pixels; failing those, the ring around it; failing that, the nodule."""
    tissue = region.in_field & ~region.mask
    for trim in (MARGIN, MARGIN - 1):
        box = np.s_[trim:-trim, trim:-trim]
        if len(values := region.hu[box][tissue[box]]):
            return values
    return region.hu[region.mask]


def _summary(values: np.ndarray) -> dict[str, float]:
    mean, sd = mean_and_sd(values)
    return {"min": values.min(), "max": values.max(), "mean": float(mean), "sd": float(sd)}
