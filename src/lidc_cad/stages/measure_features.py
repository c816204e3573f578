"""Measure each annotation on its largest slice, under both mask conventions."""

import hashlib
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from lidc_cad.errors import InputError
from lidc_cad.features.measure import measure
from lidc_cad.features.region import MARGIN, window
from lidc_cad.nodules.masks import slice_mask
from lidc_cad.sources.folders import combined_checksum
from lidc_cad.sources.records import Contour, Exclusion, Slice
from lidc_cad.sources.slices import SliceFinder
from lidc_cad.stages.files import read_csv, write_csv, write_exclusions, write_json
from lidc_cad.stages.runner import log
from lidc_cad.stages.stores import read_contours, read_slices


class _Measured(NamedTuple):
    annotation_id: str
    slice_uid: str
    matched_by: str
    pixel_checksum: str
    with_outline: dict[str, float]
    inside_outline: dict[str, float]


def run(
    *,
    annotations: Path,
    contours: Path,
    slices: list[Path],
    threads: int,
    with_outline: Path,
    inside_outline: Path,
    matches: Path,
    exclusions: Path,
    checksum: Path,
) -> None:
    table, drawn = read_csv(annotations), read_contours(contours)
    wanted: dict[str, dict[str, list[Contour]]] = {uid: {} for uid in table["series_uid"]}
    for key, series_uid, z in table.sort_values("z")[
        ["annotation_id", "series_uid", "z"]
    ].to_numpy():
        wanted[series_uid][key] = [contour for contour in drawn[key] if contour.z == z]
    stored: dict[str, list[Slice]] = {uid: [] for uid in wanted}
    for entry in read_slices(slices):
        stored.get(entry.series_uid, []).append(entry)

    scans = Parallel(threads)(
        delayed(_measure_scan)(uid, wanted[uid], stored[uid]) for uid in wanted
    )
    by_id = {outcome[0]: outcome for scan in scans for outcome in scan}
    outcomes = [by_id[key] for key in table["annotation_id"]]
    measured = [outcome for outcome in outcomes if isinstance(outcome, _Measured)]
    left_out = [outcome for outcome in outcomes if isinstance(outcome, Exclusion)]
    for reason, count in Counter(reason for _, reason in left_out).most_common(10):
        log.warning("WARNING: annotations left out: %d, as %s", count, reason)
    if not measured:
        raise InputError("no annotation's slice is among the images. Check the `images` setting.")
    log.info("measured %d of %d annotations", len(measured), len(table))

    rows = pd.DataFrame(measured)
    for convention, path in (("with_outline", with_outline), ("inside_outline", inside_outline)):
        # Single precision hides differences between machines in the last bits.
        values = pd.DataFrame(rows[convention].tolist(), dtype=np.float32)
        write_csv(rows[["annotation_id"]].join(values), path)
    write_csv(rows[["annotation_id", "slice_uid", "matched_by", "pixel_checksum"]], matches)
    write_exclusions(left_out, exclusions)
    write_json({"images": combined_checksum(rows["pixel_checksum"])}, checksum)


def _measure_scan(
    series_uid: str, wanted: dict[str, list[Contour]], slices: list[Slice]
) -> list[_Measured | Exclusion]:
    read = lru_cache(maxsize=2)(SliceFinder(slices).read)  # annotations come in slice order
    outcomes: list[_Measured | Exclusion] = []
    for key, contours in wanted.items():
        try:
            pixels = read(series_uid, contours[0].slice_uid, contours[0].z)
            patch, masks = _cut_out(pixels.hu, contours)
        except InputError as error:
            outcomes.append(Exclusion(key, str(error)))
            continue
        checksum = hashlib.sha256(patch.data).hexdigest()[:16]
        values = (measure(patch, mask) for mask in masks)
        outcomes.append(
            _Measured(key, pixels.source.slice_uid, pixels.matched_by, checksum, *values)
        )
    return outcomes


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
