"""Measuring the solid families on one scan's outlines, alone or as panels of readers."""

from collections.abc import Callable, Sequence
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.features.measure import measure_solid
from lidc_cad.features.region import window
from lidc_cad.features.solid import REACH
from lidc_cad.nodules.masks import slice_masks
from lidc_cad.sources.images import ScanReader
from lidc_cad.sources.records import Contour, Exclusion, Slice


class Geometry(NamedTuple):
    pixel_spacing: float
    slice_spacing: float
    positions: Sequence[float]  # of all the scan's slices, where they are known


class Target(NamedTuple):
    id: str
    readers: list[list[Contour]]  # each one's contours


def measure_stacks(
    targets: Sequence[Target], region: str, series: Sequence[Slice], geometry: Geometry
) -> list[tuple[str, dict[str, float]] | Exclusion]:
    reader = ScanReader()
    image_at = cache(lambda slice_uid, z: reader.read(series, slice_uid, z).hu)
    spacing = geometry.slice_spacing, geometry.pixel_spacing, geometry.pixel_spacing
    outcomes: list[tuple[str, dict[str, float]] | Exclusion] = []
    for target in targets:
        try:
            hu, votes = _stack(target, image_at, geometry)
        except InputError as error:
            outcomes.append(Exclusion(target.id, f"no 3D features: {error}"))
            continue
        if region.startswith("consensus"):
            needed = ceil(len(target.readers) * int(region.partition("_")[2]) / 100)
            votes = votes >= min(needed, votes.max())  # never empty: then the most agreed on
        outcomes.append((target.id, measure_solid(hu, votes, spacing)))
    return outcomes


def _stack(
    target: Target, image_at: Callable[[str, float], np.ndarray], geometry: Geometry
) -> tuple[np.ndarray, np.ndarray]:
    if not (geometry.pixel_spacing > 0 and geometry.slice_spacing > 0):
        raise InputError("its scan's spacing is unknown")
    contours = [contour for drawn in target.readers for contour in drawn]
    points = np.concatenate([contour.points for contour in contours]).astype(int)
    top, left = (points.min(axis=0) - REACH).tolist()
    height, width = (np.ptp(points, axis=0) + 1 + 2 * REACH).tolist()
    level = _levels(sorted({contour.z for contour in contours}), geometry)

    hu = np.full((max(level.values()) + 1, height, width), np.nan)
    for z, slice_uid in {
        c.z: c.slice_uid for c in sorted(contours, key=lambda c: c.slice_uid)
    }.items():
        image = image_at(slice_uid, z)
        if (points.max(axis=0) >= image.shape).any():
            raise InputError("its outline runs off the image")
        hu[level[z]] = window(image, (top, left), (height, width), np.nan)
    votes = np.zeros(hu.shape, np.uint8)
    for drawn in target.readers:
        outlined = np.zeros(hu.shape, bool)
        for z, mask in slice_masks(drawn).items():
            corner = top - mask.top, left - mask.left
            outlined[level[z]] |= window(mask.pixels, corner, (height, width), False)
        votes += outlined
    return hu, votes


def _levels(drawn: list[float], geometry: Geometry) -> dict[float, int]:
    """Number the drawn slices from 0, leaving a gap for each slice that no reader drew on."""
    if len(geometry.positions):
        ranks = np.abs(np.subtract.outer(drawn, geometry.positions)).argmin(axis=1)
    else:
        ranks = np.rint(np.subtract(drawn, drawn[0]) / geometry.slice_spacing).astype(int)
    if ranks[-1] - ranks[0] > 1000:
        raise InputError("it spans more than the limit of 1,000 slices")
    return dict(zip(drawn, (ranks - ranks[0]).tolist(), strict=True))
