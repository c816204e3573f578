"""Lumpy 3D shapes. `mirp_values.json` holds another program's features of these very arrays."""

import numpy as np
from scipy import ndimage

SPACING = (2.5, 0.7, 0.7)


def phantom(seed):
    rng = np.random.RandomState(seed)  # the one generator whose stream NumPy never changes
    z, y, x = np.indices((11, 50, 50)) - np.array([5, 25, 25]).reshape(3, 1, 1, 1)
    lumps = 8 * ndimage.gaussian_filter(rng.normal(size=z.shape), (1, 3, 3))
    mask = (z / 3) ** 2 + (y / 7) ** 2 + ((x + y / 2) / 10) ** 2 + lumps < 1
    return (rng.normal(-800, 60, z.shape) + mask * rng.gamma(4, 200, z.shape)).round(), mask
