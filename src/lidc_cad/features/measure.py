"""Measuring families of features on one region."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from lidc_cad.features import FAMILIES, SOLID_FAMILIES
from lidc_cad.features.region import Region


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
    return _measure(Region(patch, mask), families)


def measure_solid(
    hu: np.ndarray,
    mask: np.ndarray,
    spacing: tuple[float, ...],
    families: Iterable[str] = SOLID_FAMILIES,
) -> dict[str, float]:
    """Measure a nodule in (slices, rows, columns) arrays, with that `spacing` in millimetres.

    `mask` is boolean, or counts the readers who outlined each voxel.

    >>> mask = np.ones((2, 4, 5), bool)
    >>> measure_solid(np.zeros(mask.shape), mask, (2.5, 0.5, 0.5))["size3d_voxel_volume"]
    25.0
    """
    from lidc_cad.features.solid import Solid  # SciPy's image tools are slow to import

    return _measure(Solid(hu, mask, spacing), families)


def _measure(region: object, families: Iterable[str]) -> dict[str, float]:
    return {
        f"{family}_{name}": float(value)
        for family in families
        for name, value in _module(family).features(region).items()
    }


@cache
def _module(family: str) -> ModuleType:
    return import_module(f"lidc_cad.features.{family}")
