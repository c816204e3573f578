"""Cutting a nodule out of its scan: for training, predicting, exporting and pictures alike."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from lidc_cad.core.patch import Patch
from lidc_cad.core.records import MAX_IMAGE_SIDE, Contour, Geometry
from lidc_cad.errors import InputError
from lidc_cad.io.image import AXIAL, Image
from lidc_cad.nodules.masks import SliceMask, slice_masks
from lidc_cad.nodules.window import window

MAX_SLICES = 1000
Outlined = Mapping[int, SliceMask]  # one annotation's masks, by the index of their slice
ReadSlice = Callable[[str, float], np.ndarray]  # from a slice's UID and position to its pixels
_UNREAD = np.empty((0, 0))


def crop(
    image: Image, annotations: Sequence[Outlined], margin: int, extra_slices: int = 0
) -> Patch:
    """Cut out the annotations' box, with `margin` pixels and `extra_slices` on each side."""
    drawn = [(index, mask) for each in annotations for index, mask in each.items()]
    indices = [index for index, _ in drawn]
    slices = range(min(indices) - extra_slices, max(indices) + extra_slices + 1)
    # A tilted gantry slides each slice along the last. Whole pixels undo that without resampling.
    shifts = (
        image.origins[slices.start : slices.stop] - image.origins[slices.start]
    ) @ image.steps.T
    slides = dict(zip(slices, np.rint(shifts / image.pixel_spacing**2).astype(int), strict=True))
    starts = np.array([slides[index] + (mask.top, mask.left) for index, mask in drawn])
    corner = starts.min(axis=0) - margin
    ends = starts + np.array([mask.pixels.shape for _, mask in drawn])
    height, width = (ends.max(axis=0) + margin - corner).tolist()

    pixels = np.empty((len(slices), height, width))
    masks = np.zeros((len(annotations), *pixels.shape), bool)
    for level, index in enumerate(slices):
        whole, (top, left) = image.read(index), (corner - slides[index]).tolist()
        pixels[level] = window(whole, (top, left), (height, width), np.nan)
        for number, each in enumerate(annotations):
            if (mask := each.get(index)) and mask.pixels.any():
                rows, columns = mask.pixels.shape
                if whole.size and (
                    mask.top + rows > len(whole) or mask.left + columns > whole.shape[1]
                ):
                    raise InputError("its outline runs off the image")
                masks[number, level, mask.top - top :, mask.left - left :][:rows, :columns] = (
                    mask.pixels
                )

    # Where gaps are uneven, this mean gives the volume that each slice's own width would.
    step = image.thickness or np.average(image.widths[indices], weights=[m.area for _, m in drawn])
    affine = np.eye(4)
    affine[:3, 0], affine[:3, 1:3] = round(float(step), 4) * image.normal, image.steps.T
    affine[:3, 3] = image.origins[slices.start] + corner @ image.steps
    heights = (
        image.origins[slices.start : slices.stop] - image.origins[slices.start]
    ) @ image.normal
    return Patch(pixels, masks, affine, image.modality, heights, image.dimensions == 2)


def crop_contours(
    readers: Sequence[Sequence[Contour]],
    geometry: Geometry,
    margin: int,
    read: ReadSlice | None = None,
    *,
    with_outline: bool = True,
    extra_slices: int | None = None,
) -> Patch:
    """Fill each reader's contours, and `crop` them. The affine counts from a slice's first pixel.

    Without `read`, all pixels are NaN. Without `extra_slices`, even 0, so are those of any slice
    that no reader drew on.
    """
    pixel, step, positions = geometry
    if not (pixel > 0 and step > 0):
        raise InputError("its scan's spacing is unknown")
    uids = dict(sorted((line.z, line.slice_uid) for lines in readers for line in lines))
    ranks, extra = _ranks(list(uids), geometry), extra_slices or 0
    first, count = ranks[0] - extra, ranks[-1] - ranks[0] + 1 + 2 * extra
    index_of = {z: rank - first for z, rank in zip(uids, ranks, strict=True)}
    places = {index: (uids[z], z) for z, index in index_of.items()}
    if extra_slices is not None:
        in_scan = range(max(first, 0), min(first + count, len(positions)))
        places = {rank - first: ("", positions[rank]) for rank in in_scan} | places

    heights = min(uids) + (np.arange(count) - extra) * step
    if len(positions):  # a few scans are uneven
        within = np.clip(first + np.arange(count), 0, len(positions) - 1)
        heights = positions[within] + (first + np.arange(count) - within) * step
    image = Image(
        origins=np.outer(heights, [0, 0, 1]),
        steps=pixel * AXIAL,
        shape=(MAX_IMAGE_SIDE, MAX_IMAGE_SIDE),
        read=lambda index: read(*places[index]) if read and index in places else _UNREAD,
        thickness=step,
    )
    annotations: list[dict[int, SliceMask]] = [{} for _ in readers]
    for outlined, lines in zip(annotations, readers, strict=True):
        by_index = [line._replace(z=index_of[line.z]) for line in lines]
        outlined.update((int(at), mask) for at, mask in slice_masks(by_index, with_outline).items())
    return crop(image, annotations, margin, extra)


def _ranks(drawn: list[float], geometry: Geometry) -> list[int]:
    """Return the places of the drawn slices among all the scan's; failing those, from the first."""
    if len(geometry.positions):
        ranks = np.abs(np.subtract.outer(drawn, geometry.positions)).argmin(axis=1)
    else:
        ranks = np.rint(np.subtract(drawn, drawn[0]) / geometry.slice_spacing).astype(int)
    if ranks[-1] - ranks[0] > MAX_SLICES:
        raise InputError(f"it spans more than the limit of {MAX_SLICES:,} slices")
    return ranks.tolist()
