"""Measuring the 3D families on every region of one scan's nodules."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import ceil

from lidc_cad.core.patch import Patch
from lidc_cad.core.records import Contour, Geometry
from lidc_cad.errors import InputError
from lidc_cad.features import FAMILIES_3D, REGIONS, id_column
from lidc_cad.features.measure import measure_patch
from lidc_cad.features.region_3d import REACH
from lidc_cad.nodules.crop import ReadSlice, crop_contours


def measure_regions(
    outlines: Mapping[str, Mapping[str, Sequence[Sequence[Contour]]]],
    geometry: Geometry,
    read: ReadSlice,
) -> list[tuple[str, str, dict[str, float] | str]]:
    """Return each region, each id, and its features or the reason why it has none.

    `outlines` has each reader's contours, by "annotation_id" or "nodule_id" and then by that id.
    """
    read, results = cache(read), list[tuple[str, str, dict[str, float] | str]]()
    known: dict[tuple, dict[str, float]] = {}  # where readers agree, several regions are one
    for column, items in outlines.items():
        regions = [region for region in REGIONS if id_column(region) == column]
        for item, readers in items.items():
            try:
                patch = crop_contours(readers, geometry, REACH, read)
            except InputError as error:
                results += ((region, item, f"no 3D features: {error}") for region in regions)
                continue
            for region in regions:
                part = on_region(patch, region)
                key = part.affine.tobytes(), part.votes.shape, part.votes.tobytes()
                if key not in known:
                    known[key] = measure_patch(part, FAMILIES_3D)
                results.append((region, item, known[key]))
    return results


def on_region(patch: Patch, region: str) -> Patch:
    if not region.startswith("consensus"):
        return patch
    needed = ceil(len(patch.masks) * int(region.partition("_")[2]) / 100)
    # It is never empty: failing that share, it is the voxels that most readers agree on.
    return patch.with_mask(patch.votes >= min(needed, patch.votes.max()))
