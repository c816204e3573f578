"""Measure one shard of the scans: each annotation on its largest slice, under both masks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import delayed

from lidc_cad.features.scans import WITNESSES, Measured, Wanted, measure_scan
from lidc_cad.settings import MASKS
from lidc_cad.sources import bundle
from lidc_cad.sources.images import by_series
from lidc_cad.sources.records import DICOM, POSITION_TOLERANCE, Contour, Exclusion, Slice
from lidc_cad.stages.files import read_csv, write_csv, write_exclusions
from lidc_cad.stages.runner import share_of
from lidc_cad.stages.stores import read_contours, read_slices, write_slices
from lidc_cad.stages.workers import SCANS_A_WORKER, in_processes


def run(
    *,
    shard: str,
    annotations: Path,
    contours: Path,
    slices: list[Path],
    threads: int,
    values: Path,
    used_slices: Path,
    exclusions: Path,
) -> None:
    table, drawn, stored = (
        read_csv(annotations),
        read_contours(contours),
        by_series(read_slices(slices)),
    )
    table = table[table["series_uid"].isin(share_of(list(table["series_uid"].unique()), shard))]
    wanted: dict[str, list[Wanted]] = defaultdict(list)
    scan_contours: dict[str, list[Contour]] = defaultdict(list)
    bundled = bundle.all_features("with_outline")[WITNESSES]
    knowns = bundled.reindex(bundle.region_keys(table, drawn)).to_numpy()
    for row, known in zip(table.itertuples(), knowns, strict=True):
        on_largest = [contour for contour in drawn[row.annotation_id] if contour.z == row.z]
        wanted[row.series_uid].append(Wanted(row.annotation_id, on_largest, known))
        scan_contours[row.series_uid] += drawn[row.annotation_id]
    near = {uid: _near(stored[uid], scan_contours[uid]) for uid in wanted}

    at_hand = sum(map(bool, near.values()))
    tasks = [delayed(measure_scan)(wanted[uid], near[uid]) for uid in wanted]
    scans = in_processes(tasks, threads, at_hand // SCANS_A_WORKER, "measuring")
    outcomes = [outcome for scan in scans for outcome in scan]
    measured = [outcome for outcome in outcomes if isinstance(outcome, Measured)]

    sources = {each.source for each in measured}
    on_volumes = {source.series_uid for source in sources if source.kind != DICOM}
    dicom = (e for uid in near if uid not in on_volumes for e in near[uid] if e.kind == DICOM)
    used = list(dict.fromkeys([*sorted(sources), *dicom]))  # the copies that were measured first
    left_out = [outcome for outcome in outcomes if isinstance(outcome, Exclusion)]
    write_csv(_rows(measured), values)
    write_slices(used, used_slices)
    write_exclusions(
        [*left_out, *_spare_files([stored[uid] for uid in wanted], sources)], exclusions
    )


def _near(series: Sequence[Slice], contours: Sequence[Contour]) -> list[Slice]:
    """Keep the files that a contour could have been drawn on."""
    uids, positions = {c.slice_uid for c in contours}, np.unique([c.z for c in contours])
    gaps = np.abs(np.subtract.outer([entry.z for entry in series], positions)).min(axis=1)
    return [
        entry
        for entry, gap in zip(series, gaps, strict=True)
        if entry.kind != DICOM or entry.slice_uid in uids or gap < POSITION_TOLERANCE
    ]


def _spare_files(scans: list[list[Slice]], sources: set[Slice]) -> Iterator[Exclusion]:
    measured_on = {source.path for source in sources}
    for series in scans:
        seen = set()
        for entry in sorted(series, key=lambda entry: entry.path not in measured_on):
            if entry.kind != DICOM and entry.path not in measured_on:
                yield Exclusion(entry.path, "volume on which no annotation was measured")
            elif entry.kind == DICOM and entry.slice_uid in seen:
                yield Exclusion(entry.path, "DICOM file with the same UID as another")
            seen.add(entry.slice_uid)


def _rows(measured: list[Measured]) -> pd.DataFrame:
    """Give a row for each annotation and mask. Single precision hides machines' last bits."""
    facts = [
        (key, mask, source.slice_uid, source.kind, *match)
        for key, source, *match, _, _ in measured
        for mask in MASKS
    ]
    names = [
        "annotation_id",
        "mask",
        "slice_uid",
        "kind",
        "matched_by",
        "pixel_checksum",
        "altered",
    ]
    numbers = [getattr(each, mask) for each in measured for mask in MASKS]
    return pd.DataFrame(facts, columns=names).join(pd.DataFrame(numbers, dtype=np.float32))
