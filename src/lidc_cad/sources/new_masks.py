"""A user's nodules, from a volume of labels or a DICOM SEG, as points in the patient."""

import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pydicom

from lidc_cad.errors import InputError
from lidc_cad.sources import volumes

# Far above any scan's nodules; LIDC's largest has 80,000 voxels.
MAX_LABELS = 200
MAX_MASK_VOXELS = 5_000_000


class Masks(NamedTuple):
    points: dict[int, np.ndarray]  # by label: the (n, 3) centres of its voxels
    steps: np.ndarray  # (2 or 3, 3): from a voxel to its neighbours
    series_uid: str | None = None  # that it was drawn on


def read_masks(path: Path) -> Masks:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a volume, or the .dcm file of a SEG.")
    masks = _from_volume(path) if path.name.lower().endswith(volumes.ENDINGS) else _from_seg(path)
    if not masks.points:
        raise InputError(f"{path} marks no voxel.")
    if len(masks.points) > MAX_LABELS:
        raise InputError(f"{path} has more than the limit of {MAX_LABELS} labels.")
    return masks


def _from_volume(path: Path) -> Masks:
    import SimpleITK as sitk

    image = volumes.read_image(str(path))
    voxels = sitk.GetArrayViewFromImage(image)
    _check_count(path, np.count_nonzero(voxels))
    marked = np.flatnonzero(voxels)
    values = voxels.ravel()[marked].astype(float)
    labels = np.rint(values)  # NIfTI writers may rescale whole numbers, and lose a little
    for odd in values[~(np.abs(values - labels) < 0.02) | (labels < 0)]:
        raise InputError(
            f"{path} holds {odd:g}. It needs a whole number for each nodule, and 0 around."
        )
    marked, labels = marked[labels > 0], labels[labels > 0]
    steps = (np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()).T
    points = image.GetOrigin() + np.transpose(np.unravel_index(marked, voxels.shape)[::-1]) @ steps
    named = np.unique(labels)[: MAX_LABELS + 1]
    return Masks({int(label): points[labels == label] for label in named}, steps)


def _from_seg(path: Path) -> Masks:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _segments(path, pydicom.dcmread(path))
    except InputError:
        raise
    except Exception as error:  # pydicom raises a dozen unrelated types on damaged files
        raise InputError(
            f"{path} is not a whole DICOM SEG, and does not end in {', '.join(volumes.ENDINGS)}."
        ) from error


def _segments(path: Path, seg: pydicom.Dataset) -> Masks:
    if seg.Modality != "SEG":
        raise InputError(f"{path} is DICOM of the modality {seg.Modality}, not SEG.")
    if seg.SegmentationType not in ("BINARY", "LABELMAP"):
        raise InputError(f"{path} is a fractional segmentation. Threshold it first.")
    if seg.Rows * seg.Columns * int(seg.NumberOfFrames) > volumes.MAX_VOXELS:
        raise InputError(f"{path} is past the limit of {volumes.MAX_VOXELS:,} voxels.")
    frames = seg.pixel_array.reshape(-1, seg.Rows, seg.Columns)
    _check_count(path, np.count_nonzero(frames))
    pieces = defaultdict(list)
    for frame, own in zip(frames, seg.PerFrameFunctionalGroupsSequence, strict=True):
        groups = own, seg.SharedFunctionalGroupsSequence[0]
        directions = np.reshape(
            _value(groups, "PlaneOrientationSequence").ImageOrientationPatient, (2, 3)
        )
        steps = directions[::-1] * np.reshape(
            _value(groups, "PixelMeasuresSequence").PixelSpacing, (2, 1)
        )
        origin = np.array(_value(groups, "PlanePositionSequence").ImagePositionPatient, float)
        for value in np.unique(frame[frame > 0]):
            is_binary = seg.SegmentationType == "BINARY"
            label = (
                _value(groups, "SegmentIdentificationSequence").ReferencedSegmentNumber
                if is_binary
                else value
            )
            pieces[int(label)].append(origin + np.argwhere(frame == value) @ steps.astype(float))
    drawn_on = [str(item.SeriesInstanceUID) for item in seg.get("ReferencedSeriesSequence", [])]
    points = {label: np.vstack(parts) for label, parts in sorted(pieces.items())}
    return Masks(points, steps.astype(float), drawn_on[0] if drawn_on else None)


def _value(groups: tuple[pydicom.Dataset, ...], sequence: str) -> Any:
    """A frame's own attributes come before those that all frames share."""
    return next(group[sequence][0] for group in groups if sequence in group)


def _check_count(path: Path, voxels: Any) -> None:
    if voxels > MAX_MASK_VOXELS:
        raise InputError(
            f"{path} marks more than the limit of {MAX_MASK_VOXELS:,} voxels. It must be a mask "
            "of nodules, given after the image."
        )
