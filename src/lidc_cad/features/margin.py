"""How sharp and how spiculated the margin is."""

import numpy as np
from scipy import ndimage

from lidc_cad.features.region_3d import REACH, Region3D, ratio

_EDGE = (-1, 2)  # depths: the pixels on both sides of the drawn line
_DISC = np.hypot(*np.ogrid[-2:3, -2:3])[None] < 2.5


def features(region: Region3D) -> dict[str, float]:
    edge = (_EDGE[0] <= region.depth) & (region.depth <= _EDGE[1])
    down, across = (
        slope[edge] for slope in np.gradient(region.hu, *region.spacing[1:], axis=(1, 2))
    )
    steepness = np.hypot(down, across)
    inward = region.points.mean(axis=0)[1:] - np.argwhere(edge)[:, 1:] * region.spacing[1:]
    towards_centre = (down * inward[:, 0] + across * inward[:, 1]) / np.hypot(*inward.T).clip(1e-3)
    outside = region.layer(-3, -1)
    background = np.median(outside)
    contrast = max(np.percentile(region.values, 90) - background, 1)

    # The lesion as the pixels show it, which may differ from what the reader drew.
    near = region.depth >= -3
    bright = near & (region.hu > background + contrast / 2)
    opened = ndimage.binary_opening(region.mask[:, REACH:-REACH, REACH:-REACH], _DISC)
    largest = region.largest_slice
    radii = np.hypot(*(np.argwhere(largest.boundary) - largest.ellipse[:2]).T)
    return {
        "gradient": steepness.mean(),
        "sharpness": steepness.mean() / contrast,
        "gradient_variation": ratio(steepness.std(), steepness.mean()),
        "radial_gradient": ratio(towards_centre.sum(), steepness.sum()),
        "contrast": contrast,
        "step": (region.layer(1.5, 2.5).mean() - outside.mean()) / contrast,
        "line_level": (region.layer(1, 1).mean() - background) / contrast,
        "bright_inside": bright[region.mask].mean(),
        "bright_outside": ratio((bright & ~region.mask).sum(), (near & ~region.mask).sum()),
        "bright_volume": (bright & region.mask).sum() * region.spacing.prod(),
        "spike_share": 1 - opened.sum() / region.mask.sum(),
        "concavity": 1 - float(largest.area / largest.convex_mask.sum()),
        "radial_variation": ratio(radii.std(), radii.mean()),
    }
