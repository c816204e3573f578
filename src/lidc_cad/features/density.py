"""What the nodule is made of, by Hounsfield units."""

import numpy as np

from lidc_cad.features.region_3d import Region3D

# The lower limit of each kind of tissue; below the first is air.
TISSUES = {"ground_glass": -750, "solid": -300, "dense": 100, "calcified": 200, "bone": 500}


def features(region: Region3D) -> dict[str, float]:
    counts = np.bincount(np.digitize(region.values, list(TISSUES.values())), minlength=6)
    air, ground_glass, soft, dense, calcified, bone = counts / counts.sum()
    deepest = region.depth.max()
    core = region.layer(deepest / 2 + 0.5, deepest)
    smoothed = sum(np.roll(region.hu, (y, x), (1, 2)) for y in (-1, 0, 1) for x in (-1, 0, 1)) / 9
    return {
        "air_share": air,
        "ground_glass_share": ground_glass,
        "solid_share": soft + dense,
        "dense_share": dense,
        "calcified_share": calcified + bone,
        "bone_share": bone,
        "solid_volume": (1 - air - ground_glass) * region.volume,
        "mass": (region.values.mean() / 1000 + 1) * region.volume,
        "core_mean": core.mean(),
        "core_sd": core.std(),
        "core_calcified_share": np.mean(core >= TISSUES["calcified"]),
        "peak": np.asarray(smoothed)[region.mask].max(),
    }
