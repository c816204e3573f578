"""Outlining a lung nodule on CT from a point in it, and perhaps its diameter.

Rays from the point find where the nodule gives way to lung. Those that run on into a vessel or the
chest wall are overruled by their neighbours, which gives a smooth envelope. The outline is what is
dense within that envelope, less the wall, with the thin rim that readers include.
docs/outlining.md says how the numbers here were chosen.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

from lidc_cad.core.records import AIR, LUNG_BELOW
from lidc_cad.errors import InputError
from lidc_cad.io.image import Image
from lidc_cad.nodules.masks import SliceMask, voxel_masks

MAX_DIAMETER = 100  # mm
_REACH = 26  # mm from the point, without a diameter
_SOFT_TISSUE = 50  # HU; calcium counts as soft tissue here
_FAT, _MOST_FAT, _LEAST_CORE = (-170, -40), 0.4, 150  # HU; its share of a core; mm²
_LEAST_CONTRAST = 80  # HU above the lung
_LEAST_SIZE = 2.5  # mm; anything smaller is taken for a vessel
_LEAST_BULK = 600  # contrast times size in mm, which a small vessel or noise does not reach
_LEAST_IN_LUNG = 0.4  # of the dense part
_LEAST_ENDED = 0.35  # of the rays
_MASK_LEVEL = 0.25  # of the way from the lung's density to the nodule's. Rays end at a half
_LEAK = 1.5  # a ray this many times longer than its neighbours has left the nodule
_SPHERE = 0.78  # a nodule has about the volume of a sphere of this share of its longest diameter

_Sample = Callable[[np.ndarray], np.ndarray]  # from (..., 3) places in mm to their HU


def _directions(count: int) -> np.ndarray:
    """Spread unit vectors evenly over a sphere, along a Fibonacci spiral."""
    up, turn = (2 * np.arange(count) + 1) / count - 1, np.arange(count) * np.pi * (3 - 5**0.5)
    return np.column_stack([up, *(np.sqrt(1 - up**2) * [np.cos(turn), np.sin(turn)])])


_RAYS = _directions(200)
_NEIGHBOURS = np.exp(25 * (_RAYS @ _RAYS.T - 1))  # each ray's say in each other's length


class _Envelope(NamedTuple):
    centre: np.ndarray
    radii: np.ndarray  # along each ray
    lung: float  # HU
    contrast: float  # the nodule's HU less that
    lung_around: np.ndarray  # the furthest lung on the rays, if some of them meet none


def outline_point(image: Image, point: np.ndarray, diameter: float | None) -> dict[int, SliceMask]:
    """Return the masks, by slice, of the nodule at a point in the patient's coordinates."""
    if diameter and diameter > MAX_DIAMETER:
        raise InputError(f"a diameter of {diameter:g} mm is past the limit of {MAX_DIAMETER}.")
    where = "({:g}, {:g}, {:g})".format(*point)
    place, size = (
        image.locate(np.nan_to_num(point[None]))[0],
        np.array([len(image.origins), *image.shape]),
    )
    nearest = int(np.rint(place[0]).clip(0, size[0] - 1))
    height = abs(point @ image.normal - image.heights[nearest])
    if not (
        np.all((place[1:] >= -0.5) & (place[1:] <= size[1:] - 0.5))
        and height <= image.widths[nearest]
    ):
        corners = image.origins[[0, -1]] + np.outer([0, 1], size[1:] @ image.steps)
        ranges = (
            f"{n} {a:.0f} to {b:.0f}" for n, a, b in zip("xyz", *np.sort(corners, 0), strict=True)
        )
        raise InputError(
            f"the point {where} lies outside the image, which spans {', '.join(ranges)}. Give "
            "millimetres in DICOM's patient coordinates (LPS), not voxels or RAS."
        )
    spacing = np.array([image.widths[nearest], *image.pixel_spacing])
    room = (_reach(diameter) + 8) / spacing
    low, high = (
        np.maximum(place - room, 0).astype(int),
        np.minimum(place + room + 2, size).astype(int),
    )
    for gap in image.missing_after:  # stop at a missing slice, and see below if that cut the nodule
        low[0], high[0] = (
            (max(low[0], gap + 1), high[0]) if gap < nearest else (low[0], min(high[0], gap + 1))
        )
    hu = np.array(
        [image.read(at)[low[1] : high[1], low[2] : high[2]] for at in range(low[0], high[0])],
        np.float32,
    )
    try:
        voxels = np.argwhere(outline_at(hu, spacing, place - low, diameter)) + low
    except InputError as error:
        sized = f" with a diameter of {diameter:g} mm" if diameter else ""
        raise InputError(f"there is no nodule at {where}{sized}: {error}.") from None
    if {voxels[0, 0] - 1, voxels[-1, 0]} & set(image.missing_after):
        raise InputError(f"the nodule at {where} needs a slice that is missing or unreadable.")
    return voxel_masks(voxels)


def outline_at(
    hu: np.ndarray, spacing: np.ndarray, place: np.ndarray, diameter: float | None
) -> np.ndarray:
    """Return the mask of the nodule at a (slice, row, column) of an array of Hounsfield units."""
    hu = np.nan_to_num(hu, nan=AIR).astype(np.float32).clip(AIR, _SOFT_TISSUE)

    def sample(places: np.ndarray) -> np.ndarray:
        return ndimage.map_coordinates(
            hu, np.moveaxis(places / spacing, -1, 0), order=1, mode="nearest"
        )

    envelope = _envelope(sample, place * spacing, diameter)
    extent = 1.15 * envelope.radii.max() + 5
    low = np.maximum((envelope.centre - extent) / spacing, 0).astype(int)
    box = tuple(map(slice, low, ((envelope.centre + extent) / spacing + 2).astype(int)))
    mask = np.zeros(hu.shape, bool)
    dense = _dense_part(hu[box], spacing, envelope._replace(centre=envelope.centre - low * spacing))
    size = (6 * dense.sum() * spacing.prod() / np.pi) ** (1 / 3)
    if size < max(_LEAST_SIZE, 0.3 * (diameter or 0), _LEAST_BULK / envelope.contrast):
        raise InputError(f"what is there is too small or faint, at {size:.1f} mm across")
    gap = np.linalg.norm((np.argwhere(dense) + low - place) * spacing, axis=1).min()
    if gap > max(0.6 * spacing.max(), 0.25 * size, 1.2):
        raise InputError(f"the nearest dense thing is {gap:.1f} mm away")
    if _is_fat(hu[box], spacing, dense):
        raise InputError("it is the fat under the skin. The point may be in RAS, and not LPS")
    mask[box] = _with_rim(dense, spacing, size, diameter)
    return mask


def _reach(diameter: float | None) -> float:
    return 0.85 * diameter + 2 if diameter else _REACH


def _envelope(sample: _Sample, centre: np.ndarray, diameter: float | None) -> _Envelope:
    """Cast the rays three times, each time from the middle of what the last found."""
    reach, core = _reach(diameter), max(0.18 * diameter, 1) if diameter else 1.5
    step = float(np.clip(reach / 40, 0.3, 0.6))
    distances = np.arange(0, reach + 3, step)
    middle = _densest_near(sample, centre, core)
    for _ in range(3):
        centre = middle
        profiles = sample(centre + _RAYS[:, None] * distances[:, None])
        top = np.percentile(profiles[:, distances <= core], 60)
        around = profiles[:, distances >= 0.4 * (diameter or 0)]
        if np.mean(around < LUNG_BELOW) < 0.01:
            raise InputError("it has no lung around it")
        lung = float(np.median(around[around < LUNG_BELOW]))
        if top - lung < _LEAST_CONTRAST:
            raise InputError("it is no denser than the lung")
        is_dark = ndimage.uniform_filter1d(profiles, 3, axis=1) < (top + lung) / 2
        is_dark &= distances >= (0.15 * diameter if diameter else step)
        lengths = distances[is_dark.argmax(axis=1)].clip(step)
        has_end = is_dark.any(axis=1) & (lengths <= reach)
        if has_end.mean() < _LEAST_ENDED:
            raise InputError("it has too little lung around it")
        radii, usual = _smoothed(lengths, has_end)
        middle, core = centre + 0.75 * radii**4 @ _RAYS / (radii**3).sum(), max(0.45 * usual, 1)
    is_lung = (profiles < (top + lung) / 2) & (distances <= 1.5 * radii[:, None] + 4)
    furthest = (is_lung * distances).max(axis=1) * (has_end.mean() < 0.97)
    return _Envelope(
        centre, radii, lung, float(top - lung), (_RAYS * furthest[:, None])[furthest > 0]
    )


def _densest_near(sample: _Sample, point: np.ndarray, radius: float) -> np.ndarray:
    """Move a point that has just missed a small nodule into it."""
    moves = np.vstack([[0, 0, 0], 0.7 * _RAYS[::5], 1.4 * _RAYS[::5]])
    means = sample(point + radius * (moves[:, None] + _RAYS[::10])).mean(axis=1)
    return point + radius * moves[np.argmax(means - 40 * np.linalg.norm(moves, axis=1))]


def _smoothed(lengths: np.ndarray, has_end: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the rays' lengths without those that leaked, and their usual length."""
    logs = np.log(lengths)
    usual = np.median(np.where(has_end, logs, np.inf) if has_end.mean() > 0.5 else logs[has_end])
    fitted = np.full(len(logs), usual)
    for _ in range(3):
        counts = has_end & (logs < fitted + np.log(_LEAK))
        fitted = (_NEIGHBOURS @ (counts * logs) + 0.3 * usual) / (_NEIGHBOURS @ counts + 0.3)
    return np.exp(fitted), float(np.exp(usual))


def _dense_part(hu: np.ndarray, spacing: np.ndarray, envelope: _Envelope) -> np.ndarray:
    """Mark the one dense piece that lies within the envelope, and not in the chest wall."""
    voxels = np.argwhere(hu > envelope.lung + _MASK_LEVEL * envelope.contrast)
    places, limits = (
        (voxels * spacing - envelope.centre).astype(np.float32),
        1.15 * envelope.radii + 0.5,
    )
    distances = np.linalg.norm(places, axis=1)
    is_in = distances <= limits.min()
    unsure = np.flatnonzero(~is_in & (distances <= limits.max()))
    is_in[unsure] = (
        distances[unsure] <= limits[(places[unsure] @ _RAYS.T.astype(np.float32)).argmax(axis=1)]
    )
    is_in[is_in] = _within_lung(places[is_in], envelope.lung_around)
    mask = np.zeros(hu.shape, bool)
    mask[*voxels[is_in].T] = True
    pieces = ndimage.label(mask)[0]
    nearness = np.bincount(
        pieces[*voxels[is_in].T], np.exp(-distances[is_in] / envelope.radii.mean()), 1
    )
    return mask & (pieces == nearness.argmax())


def _is_fat(hu: np.ndarray, spacing: np.ndarray, mask: np.ndarray) -> bool:
    """Whether much of a large outline's core is fat, as when the air around the body seemed lung.

    A small core is not judged, as its blurred edge has the same values.
    """
    largest = mask.sum(axis=(1, 2)).argmax()
    core = hu[largest][ndimage.distance_transform_edt(mask[largest], spacing[1:]) > 2]
    is_large = len(core) * spacing[1:].prod() > _LEAST_CORE
    return bool(is_large and np.mean((_FAT[0] < core) & (core < _FAT[1])) > _MOST_FAT)


def _within_lung(places: np.ndarray, lung: np.ndarray) -> np.ndarray:
    """Mark the places inside the lung's convex hull. A nodule dents the lung; the wall does not."""
    try:
        faces = ConvexHull(lung).equations.astype(np.float32)
    except (QhullError, ValueError):  # there is no wall, or too little lung to say
        return np.ones(len(places), bool)
    is_within = (places @ faces[:, :3].T + faces[:, 3]).max(axis=1) <= 1
    if is_within.sum() <= _LEAST_IN_LUNG * len(places):
        raise InputError("it lies in the chest wall or the mediastinum")
    return is_within


def _with_rim(
    mask: np.ndarray, spacing: np.ndarray, size: float, diameter: float | None
) -> np.ndarray:
    """Add up to a millimetre all round, a little more or less to suit the diameter, and smooth."""
    rim = min(1, size / 12)
    if diameter:
        rim += np.clip((_SPHERE * diameter - size - 2 * rim) / 8, -rim, 0.12 * diameter)
    grown = ndimage.distance_transform_edt(~mask, spacing * [1.4, 1, 1]) <= rim
    smooth = ndimage.gaussian_filter(grown.astype(np.float32), 0.05 * size / spacing) > 0.5
    return smooth if smooth.any() else grown
