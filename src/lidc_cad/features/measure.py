"""Measuring every family of features on one region."""

from collections.abc import Iterable
from importlib import import_module

import numpy as np

from lidc_cad.features import FAMILIES
from lidc_cad.features.region import Region

_FEATURES = {name: import_module(f"lidc_cad.features.{name}").features for name in FAMILIES}


def measure(
    patch: np.ndarray, mask: np.ndarray, families: Iterable[str] = FAMILIES
) -> dict[str, float]:
    """Measure a nodule on one slice.

    `patch` holds Hounsfield units, with NaN outside the scanner's field. `mask` is a boolean
    array of the same shape. Every value returned is finite.

    >>> mask = np.zeros((30, 30), bool)
    >>> mask[10:14, 10:20] = True
    >>> values = measure(np.where(mask, 40.0, -850.0), mask)
    >>> len(values), values["size_area"], values["intensity_mean"]
    (63, 40.0, 40.0)
    """
    region = Region(patch, mask)
    return {
        f"{family}_{name}": float(value)
        for family in families
        for name, value in _FEATURES[family](region).items()
    }
