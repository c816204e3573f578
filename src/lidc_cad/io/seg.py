"""Masks in a DICOM SEG: binary, fractional or a label map."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pydicom

from lidc_cad.errors import InputError
from lidc_cad.io.dicom_pixels import frame_attributes
from lidc_cad.io.image import Identity
from lidc_cad.io.segments import Choice, Masks, Segment, VoxelSegment, check_voxel_count
from lidc_cad.io.volume_files import MAX_VOXELS


def read_seg(dataset: pydicom.Dataset, choice: Choice) -> Masks:
    """Read the chosen segments of a DICOM SEG.

    A region's label is its segment number.
    """
    import highdicom  # slow to import

    path = dataset.filename
    if dataset.Rows * dataset.Columns * int(dataset.NumberOfFrames) > MAX_VOXELS:
        raise InputError(f"{path} is past the limit of {MAX_VOXELS:,} voxels.")
    seg = highdicom.seg.Segmentation.from_dataset(dataset, copy=False)
    numbers = [number for number in seg.segment_numbers if number]  # 0 is always background
    names = {number: seg.get_segment_description(number).segment_label for number in numbers}
    chosen = choice.among(path, names)

    pieces, count = defaultdict(list), 0
    for index, frame in enumerate(seg.pixel_array.reshape(-1, seg.Rows, seg.Columns)):
        for label, pixels in _regions(seg, index, frame):
            if label in chosen and len(places := np.argwhere(pixels)):
                check_voxel_count(path, count := count + len(places))
                to_patient = highdicom.spatial.PixelToReferenceTransformer.for_image(seg, index + 1)
                pieces[label].append(to_patient(places[:, ::-1]))

    size = np.array(frame_attributes(seg, 0, "PixelMeasuresSequence").PixelSpacing, float)
    segments: list[Segment] = [
        VoxelSegment(label, names[label], np.vstack(pieces[label]), size)
        for label in sorted(pieces)
    ]
    series = [str(item.SeriesInstanceUID) for item in seg.get("ReferencedSeriesSequence", [])]
    drawn_on = Identity.of(seg, next(iter(series), ""))
    return Masks(segments, drawn_on, drawn_on.series_uid)


def _regions(seg: Any, index: int, frame: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the number and the pixels of each segment in one frame."""
    if seg.SegmentationType == "LABELMAP":
        yield from ((int(value), frame == value) for value in np.unique(frame))
        return
    segment = frame_attributes(seg, index, "SegmentIdentificationSequence")
    whole = seg.MaximumFractionalValue if seg.SegmentationType == "FRACTIONAL" else 1
    yield int(segment.ReferencedSegmentNumber), frame >= whole / 2
