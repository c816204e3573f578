"""How sharp and how spiculated the margin is."""

import numpy as np
from scipy import ndimage

from lidc_cad.features.solid import Solid, ratio

_EDGE = (-1, 2)  # depths: the pixels on both sides of the drawn line
_DISC = np.hypot(*np.ogrid[-2:3, -2:3])[None] < 2.5


def features(solid: Solid) -> dict[str, float]:
    edge = (_EDGE[0] <= solid.depth) & (solid.depth <= _EDGE[1])
    down, across = (slope[edge] for slope in np.gradient(solid.hu, *solid.spacing[1:], axis=(1, 2)))
    steepness = np.hypot(down, across)
    inward = solid.points.mean(axis=0)[1:] - np.argwhere(edge)[:, 1:] * solid.spacing[1:]
    towards_centre = (down * inward[:, 0] + across * inward[:, 1]) / np.hypot(*inward.T).clip(1e-3)
    outside = solid.layer(-3, -1)
    contrast = max(np.percentile(solid.values, 90) - np.median(outside), 1)

    # The lesion as the pixels show it, which may differ from what the reader drew.
    near = solid.depth >= -3
    bright = near & (solid.hu > np.median(outside) + contrast / 2)
    opened = ndimage.binary_opening(solid.mask, _DISC)
    region = solid.largest_slice
    radii = np.hypot(*(np.argwhere(region.boundary) - region.ellipse[:2]).T)
    return {
        "gradient": steepness.mean(),
        "sharpness": steepness.mean() / contrast,
        "gradient_variation": ratio(steepness.std(), steepness.mean()),
        "radial_gradient": ratio(towards_centre.sum(), steepness.sum()),
        "contrast": contrast,
        "step": (solid.layer(1.5, 2.5).mean() - outside.mean()) / contrast,
        "line_level": (solid.layer(1, 1).mean() - np.median(outside)) / contrast,
        "bright_inside": bright[solid.mask].mean(),
        "bright_outside": ratio((bright & ~solid.mask).sum(), (near & ~solid.mask).sum()),
        "bright_volume": (bright & solid.mask).sum() * solid.spacing.prod(),
        "spike_share": 1 - opened.sum() / solid.mask.sum(),
        "concavity": 1 - float(region.area / region.convex_mask.sum()),
        "radial_variation": ratio(radii.std(), radii.mean()),
    }
