"""Image features. Start from `lidc_cad.features.measure`."""

from typing import NamedTuple


class Family(NamedTuple):
    """What a family of features needs. Its code is the function `features` in its own module."""

    dimensions: int  # with 2 it is given a `Region2D` of the largest slice; with 3, a `Region3D`
    modalities: tuple[str, ...] | None = None  # None for any
    needs_depth: bool = True  # False for a 3D family that also serves a 2D image of known spacing


_CT = ("ct",)  # these rely on Hounsfield units
# Families are named, not imported, so that checking a config does not load numba.
ALL_FAMILIES = {
    "size": Family(2),
    "shape": Family(2),
    "intensity": Family(2),
    "glcm": Family(2),
    "gabor": Family(2),
    "mrf": Family(2),
    "mm": Family(3, needs_depth=False),
    "size3d": Family(3),
    "shape3d": Family(3),
    "intensity3d": Family(3),
    "margin": Family(3, _CT),
    "density": Family(3, _CT),
    "context": Family(3, _CT),
}
assert not any("_" in name for name in ALL_FAMILIES), "a column is FAMILY_feature_name"
FAMILIES = tuple(name for name, each in ALL_FAMILIES.items() if each.dimensions == 2)  # the paper's
FAMILIES_3D = tuple(name for name in ALL_FAMILIES if name not in FAMILIES)
OWN = "own"  # the columns of a user's table

# What the 2D families are measured on: an outline with its drawn line, or without.
MASKS = ("with_outline", "inside_outline")
# What the 3D families are measured on: one reader's outline, the voxels that a share of the
# readers outlined, or every voxel weighted by its readers.
ONE_READER = "largest"
PANEL_REGIONS = ("consensus_25", "consensus_50", "consensus_75", "consensus_100", "pmap")
REGIONS = (ONE_READER, *PANEL_REGIONS)


def families_for(modality: str, dimensions: int = 3, is_in_mm: bool = True) -> list[str]:
    """List the families that can be measured on a kind of image."""
    return [name for name in ALL_FAMILIES if not unmet_need(name, modality, dimensions, is_in_mm)]


def unmet_need(name: str, modality: str, dimensions: int = 3, is_in_mm: bool = True) -> str:
    """Say what a family needs that a kind of image lacks, if anything."""
    family = ALL_FAMILIES[name]
    if family.modalities and modality not in family.modalities:
        return f"{' or '.join(family.modalities).upper()} images"
    if family.dimensions > dimensions and family.needs_depth:
        return "images with three dimensions"
    return "the images' `spacing`" if family.dimensions == 3 and not is_in_mm else ""


def id_column(kind: str) -> str:
    """Say what has a row in the table of features of a mask convention or a region."""
    return "nodule_id" if kind in PANEL_REGIONS else "annotation_id"
