"""Measuring each annotation on its largest slice, and checking that its pixels are LIDC's."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import DICOM, PRONE_VOLUME, Contour, Exclusion, Slice
from lidc_cad.datasets.lidc import bundle
from lidc_cad.datasets.lidc.images import Pixels, ScanReader
from lidc_cad.errors import InputError
from lidc_cad.features import FAMILIES, MASKS
from lidc_cad.features.measure import measure_patch
from lidc_cad.features.region_2d import MARGIN
from lidc_cad.io.image import Image
from lidc_cad.nodules.crop import crop
from lidc_cad.nodules.masks import slice_mask

# Together these depend on every pixel that any of the 63 reads.
CHECKED_FEATURES = ["intensity_mean", "intensity_sd", "gabor_mean_0_03"]


class Wanted(NamedTuple):
    annotation_id: str
    contours: list[Contour]  # on its largest slice
    known: np.ndarray  # its CHECKED_FEATURES in LIDC's own DICOM; NaN for any other outline


class Measured(NamedTuple):
    annotation_id: str
    source: Slice
    matched_by: str
    pixel_checksum: str
    is_altered: bool  # its pixels differ from LIDC's
    with_outline: dict[str, float]
    inside_outline: dict[str, float]
    plane: np.ndarray | None = None  # see `ScanReader.plane`


def wanted_annotations(dataset: Dataset) -> dict[str, Wanted]:
    """Say what to measure and what to expect, for each annotation by its id."""
    largest, named = dataset.largest_slices(), bundle.keys(dataset, MASKS[0])
    known = bundle.all_features(MASKS[0])[CHECKED_FEATURES].reindex(named.values()).to_numpy()
    rows = zip(dataset.annotations["annotation_id"], known, strict=True)
    return {key: Wanted(key, largest[key], values) for key, values in rows}


def measure_scan(
    wanted: Sequence[Wanted], series: Sequence[Slice], reader: ScanReader | None = None
) -> list[Measured | Exclusion]:
    """Measure on the scan's DICOM, or on a volume if that serves more of its annotations.

    A volume does not say whether the patient lay prone, nor that it has not been resampled. So
    each is tried both ways round, and held to what is known.
    """
    reader, in_order = reader or ScanReader(), sorted(wanted, key=lambda each: each.contours[0].z)
    dicom = [entry for entry in series if entry.kind == DICOM]
    sources = [dicom] if dicom or not series else []
    for volume in (entry for entry in series if entry.kind != DICOM):
        sources += [volume], [volume._replace(kind=PRONE_VOLUME)]
    best: list[Measured | Exclusion] = []
    for source in sources:
        outcomes = [_best_copy(reader, source, each) for each in in_order]
        best = max(best or outcomes, outcomes, key=_successes)
        if _successes(best) == len(wanted):
            break
    return [
        each._replace(plane=reader.plane(each.source)) if isinstance(each, Measured) else each
        for each in best
    ]


def _successes(outcomes: list[Measured | Exclusion]) -> int:
    return sum(isinstance(outcome, Measured) for outcome in outcomes)


def _best_copy(reader: ScanReader, series: Sequence[Slice], wanted: Wanted) -> Measured | Exclusion:
    altered = []
    try:
        for pixels in reader.copies(series, wanted.contours[0].slice_uid, wanted.contours[0].z):
            measured = _measure(pixels, wanted)
            if not measured.is_altered:
                return measured
            altered.append(measured)
    except InputError as error:
        return Exclusion(wanted.annotation_id, str(error))
    # A file with the slice's own UID is the user's to change; anything else is a stand-in.
    first = max(altered, key=lambda each: each.with_outline["intensity_sd"])
    if first.matched_by != "uid":
        problem = "is not the slice outlined, or has been resampled or clipped"
    elif first.with_outline["intensity_sd"] == 0:
        problem = "is blank, as an unfinished download is"
    else:
        return first
    return Exclusion(wanted.annotation_id, f"{first.source.path} {problem}")


def _measure(pixels: Pixels, wanted: Wanted) -> Measured:
    filled, inside = (slice_mask(wanted.contours, with_line) for with_line in (True, False))
    # A line that encloses no pixel is itself the nodule.
    outlines = [{0: filled}, {0: inside if inside.area else filled}]
    patch = crop(Image.flat(pixels.hu), outlines, MARGIN)
    values = [measure_patch(patch.with_mask(mask), FAMILIES) for mask in patch.masks]
    gaps = np.abs([values[0][name] for name in CHECKED_FEATURES] - wanted.known)
    return Measured(
        wanted.annotation_id,
        pixels.source,
        pixels.matched_by,
        hashlib.sha256(patch.pixels.data).hexdigest()[:16],
        bool((gaps > 1e-3).any()),
        values[0],
        values[1],
    )
