"""Measuring the annotations of one scan on its images."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.features.measure import measure
from lidc_cad.features.region import MARGIN, window
from lidc_cad.nodules.masks import slice_mask
from lidc_cad.sources.images import ScanReader
from lidc_cad.sources.records import DICOM, PRONE_VOLUME, Contour, Exclusion, Slice

# In HU. A faithful volume differs by nothing, and one clipped at air by a little.
MEAN_TOLERANCE = 5


class Wanted(NamedTuple):
    annotation_id: str
    contours: list[Contour]  # on its largest slice
    known_mean: float  # its mean HU in LIDC's own DICOM; NaN for any other outline


class Measured(NamedTuple):
    annotation_id: str
    source: Slice
    matched_by: str
    pixel_checksum: str
    with_outline: dict[str, float]
    inside_outline: dict[str, float]


def measure_scan(wanted: Sequence[Wanted], series: Sequence[Slice]) -> list[Measured | Exclusion]:
    """Measure on the scan's DICOM or, if it has none, on its volume.

    A volume does not say whether the patient lay prone, nor that it is the scan and not a mask or
    a resampled copy. So each is tried both ways round, and held to the known means.
    """
    reader, in_order = ScanReader(), sorted(wanted, key=lambda each: each.contours[0].z)
    dicom = [entry for entry in series if entry.kind == DICOM]
    if dicom or not series:
        return [_measure(reader, dicom, each) for each in in_order]
    attempts = (
        [_measure(reader, [turned], each) for each in in_order]
        for volume in series
        for turned in (volume, volume._replace(kind=PRONE_VOLUME))
    )
    return max(attempts, key=lambda outcomes: sum(isinstance(o, Measured) for o in outcomes))


def _measure(reader: ScanReader, series: Sequence[Slice], wanted: Wanted) -> Measured | Exclusion:
    try:
        hu, source, matched_by = reader.read(
            series, wanted.contours[0].slice_uid, wanted.contours[0].z
        )
        patch, masks = _cut_out(hu, wanted.contours)
    except InputError as error:
        return Exclusion(wanted.annotation_id, str(error))
    with_outline, inside_outline = (measure(patch, mask) for mask in masks)
    is_other = abs(with_outline["intensity_mean"] - wanted.known_mean) > MEAN_TOLERANCE
    if source.kind != DICOM and is_other:
        reason = f"{source.path} does not hold the scan's own pixels; it may be resampled or a mask"
        return Exclusion(wanted.annotation_id, reason)
    checksum = hashlib.sha256(patch.data).hexdigest()[:16]
    return Measured(
        wanted.annotation_id, source, matched_by, checksum, with_outline, inside_outline
    )


def _cut_out(image: np.ndarray, contours: list[Contour]) -> tuple[np.ndarray, list[np.ndarray]]:
    """Give the patch around an outline, and its mask with and without the drawn line."""
    top, left, filled = slice_mask(contours)
    if top + len(filled) > len(image) or left + filled.shape[1] > image.shape[1]:
        raise InputError("its outline runs off the image")
    inside = slice_mask(contours, with_outline=False).pixels
    corner, shape = (-MARGIN, -MARGIN), (len(filled) + 2 * MARGIN, filled.shape[1] + 2 * MARGIN)
    # A line that encloses no pixel is itself the nodule.
    masks = [window(m, corner, shape, False) for m in (filled, inside if inside.any() else filled)]
    return window(image, (top - MARGIN, left - MARGIN), shape, np.nan), masks
