"""Masks in a NIfTI, NRRD or MetaImage file, with one value for each region."""

from pathlib import Path

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.io.segments import Choice, Masks, Segment, VoxelSegment, check_voxel_count
from lidc_cad.io.volume_files import read_volume

_ROUNDING = 0.02  # NIfTI writers may rescale whole numbers, and lose a little


def read_label_volume(path: Path, choice: Choice) -> Masks:
    """Read the chosen regions of a volume of labels.

    A region's label is its value or, if two layers use one value, its place in the file.
    """
    volume = read_volume(path)
    marked = [marked_voxels(path, layer, choice) for layer in volume.layers]
    regions = [(at, int(v)) for at, (_, values) in enumerate(marked) for v in np.unique(values)]
    labels = [value for _, value in regions]
    if len(set(labels)) < len(labels):
        labels = list(range(1, len(labels) + 1))
    by_label, names = dict(zip(labels, regions, strict=True)), _slicer_names(volume.fields)

    steps, origin = volume.affine[:3, :3].T, volume.affine[:3, 3]
    segments: list[Segment] = []
    for label in choice.among(path, {k: names.get(region, "") for k, region in by_label.items()}):
        layer, value = by_label[label]
        places, values = marked[layer]
        voxels = np.transpose(np.unravel_index(places[values == value], volume.layers.shape[1:]))
        check_voxel_count(path, len(voxels) + sum(len(each.points) for each in segments))
        name, size = names.get((layer, value), ""), np.linalg.norm(steps, axis=1)
        segments.append(VoxelSegment(label, name, origin + voxels @ steps, size))
    return Masks(segments, qform_shift=volume.qform_shift)


def marked_voxels(path: Path, layer: np.ndarray, choice: Choice) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat index of each marked voxel, and its value as a whole number."""
    layer = np.nan_to_num(layer, posinf=-1) if layer.dtype.kind == "f" else layer
    nothing = _ROUNDING * min(layer.max(), 1)
    if layer.min() < -abs(nothing):
        raise InputError(
            f"{path} holds negative or infinite values. It must be a mask, given after the image."
        )
    is_marked = layer > (nothing if layer.dtype.kind == "f" else 0)  # a float would slow it tenfold
    if not choice.labels:
        check_voxel_count(path, int(np.count_nonzero(is_marked)))
    places = np.flatnonzero(is_marked)
    values = layer.flat[places].astype(np.float32)
    labels = np.rint(values)
    odd = values[~(np.abs(values - labels) < _ROUNDING) | (labels == 0)]
    if len(odd) and np.ptp(values) > 0:
        raise InputError(
            f"{path} holds {odd[0]:g} among other values. It needs a whole number for each nodule, "
            "and 0 around. Threshold a map of probabilities first."
        )
    return places, np.ones_like(labels) if len(odd) else labels  # one value, as 1/255, is a yes


def _slicer_names(fields: dict[str, str]) -> dict[tuple[int, int], str]:
    """Return 3D Slicer's names of regions, by layer and value. Old files had a layer for each."""
    names, number = {}, 0
    while (name := fields.get(f"Segment{number}_Name")) is not None:
        layer = fields.get(f"Segment{number}_Layer", str(number))
        value = fields.get(f"Segment{number}_LabelValue", "1")
        if layer.isdecimal() and value.isdecimal():
            names[int(layer), int(value)] = name
        number += 1
    return names
