"""Measuring families of features on a nodule."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from lidc_cad.core.patch import Patch
from lidc_cad.features import ALL_FAMILIES, FAMILIES, FAMILIES_3D, unmet_need
from lidc_cad.features.region_2d import Region2D
from lidc_cad.features.region_3d import Region3D


def measure_patch(patch: Patch, families: Iterable[str] = ALL_FAMILIES) -> dict[str, float]:
    """Measure a patch: its largest slice by the 2D families, and all of it by the 3D ones.

    Parameters
    ----------
    patch : Patch
        With several masks, the 3D families count a voxel once for each mask that holds it.
    families : names from `lidc_cad.features.ALL_FAMILIES`

    Returns
    -------
    dict
        From a name such as "size_area" to a finite number.

    Examples
    --------
    >>> patch = Patch.of(np.zeros((2, 4, 5)), np.ones((2, 4, 5), bool), (2.5, 0.5, 0.5))
    >>> values = measure_patch(patch)
    >>> values["size_area"], values["size3d_voxel_volume"]
    (20.0, 25.0)
    """
    regions: dict[int, Region2D | Region3D] = {}
    values = {}
    for name in families:
        if name not in ALL_FAMILIES:
            raise ValueError(f"no family is {name!r}. Choose from: {', '.join(ALL_FAMILIES)}.")
        if need := unmet_need(name, patch.modality):
            raise ValueError(f"the {name} features need {need}")
        dimensions = ALL_FAMILIES[name].dimensions
        if dimensions not in regions:
            regions[dimensions] = Region2D.of(patch) if dimensions == 2 else Region3D(patch)
        for feature, value in _module(name).features(regions[dimensions]).items():
            values[f"{name}_{feature}"] = float(value)
    return values


def measure(
    patch: np.ndarray, mask: np.ndarray, families: Iterable[str] = FAMILIES
) -> dict[str, float]:
    """Measure a nodule on one slice.

    Parameters
    ----------
    patch : (rows, columns) array
        Hounsfield units, with NaN outside the scanner's field.
    mask : (rows, columns) bool array
    families : names
        By default the paper's six: size, shape, intensity, glcm, gabor and mrf.

    Returns
    -------
    dict
        From a name such as "size_area" to a finite number. Lengths are in pixels.

    Examples
    --------
    >>> mask = np.zeros((30, 30), bool)
    >>> mask[10:14, 10:20] = True
    >>> values = measure(np.where(mask, 40.0, -850.0), mask)
    >>> len(values), values["size_area"], values["intensity_mean"]
    (63, 40.0, 40.0)
    """
    patch, mask = np.asarray(patch), np.asarray(mask, dtype=bool)
    if patch.ndim != 2 or patch.shape != mask.shape:
        raise ValueError(f"patch {patch.shape} and mask {mask.shape} must be one 2D shape")
    return measure_patch(Patch.of(patch[None], mask[None], (1, 1, 1)), families)


def measure_solid(
    hu: np.ndarray,
    mask: np.ndarray,
    spacing: tuple[float, ...],
    families: Iterable[str] = FAMILIES_3D,
) -> dict[str, float]:
    """Measure a nodule in three dimensions.

    Parameters
    ----------
    hu : (slices, rows, columns) array
        Hounsfield units, with NaN outside the scanner's field.
    mask : array of the same shape
        Boolean, or the number of readers who outlined each voxel.
    spacing : three floats
        The millimetres between slices, rows and columns.
    families : names
        By default mm, size3d, shape3d, intensity3d, margin, density and context.

    Returns
    -------
    dict
        From a name such as "size3d_volume" to a finite number.

    Examples
    --------
    >>> mask = np.ones((2, 4, 5), bool)
    >>> measure_solid(np.zeros(mask.shape), mask, (2.5, 0.5, 0.5))["size3d_voxel_volume"]
    25.0
    """
    return measure_patch(Patch.of(hu, mask, spacing), families)


@cache
def _module(family: str) -> ModuleType:
    return import_module(f"lidc_cad.features.{family}")
