"""Measuring LIDC's outlines on its images. Each gives rows of features, and what it left out."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import Outputs
from lidc_cad.core.records import DICOM, POSITION_TOLERANCE, Contour, Exclusion, Geometry, Slice
from lidc_cad.datasets.lidc.images import ScanReader, place_in
from lidc_cad.datasets.lidc.pictures import nodule_pictures
from lidc_cad.datasets.lidc.pixel_check import Measured, Wanted, measure_scan, wanted_annotations
from lidc_cad.features import MASKS
from lidc_cad.features.measure import measure, measure_solid
from lidc_cad.features.regions import measure_regions
from lidc_cad.io.atomic import write_json
from lidc_cad.io.slice_lists import write_slices
from lidc_cad.runtime.processes import in_processes


def measure_2d(
    dataset: Dataset, files: Mapping[str, list[Slice]], threads: int, outputs: Outputs
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Measure under both masks. Also keep the pictures for the report, and the files to use."""
    wanted, ids = (
        wanted_annotations(dataset),
        dataset.annotations.groupby("series_uid")["annotation_id"].agg(list),
    )
    near = {
        uid: _near(files[uid], [c for key in ids[uid] for c in dataset.contours[key]])
        for uid in files
    }
    drawn, nodules = (
        dataset.outlines("nodule_id"),
        dataset.nodules.groupby("series_uid")["nodule_id"].agg(list),
    )
    lines = {
        key: [line for own in by_reader.values() for line in own]
        for key, by_reader in drawn.items()
    }
    tasks = [
        partial(
            _measure_in_2d,
            [wanted[key] for key in ids[uid]],
            {key: lines[key] for key in nodules[uid]},
            near[uid],
        )
        for uid in files
    ]
    measure(np.zeros((1, 1)), np.ones((1, 1)))  # loads the compiled code once, for all workers
    scans = in_processes(tasks, threads, "measuring")
    outcomes = [each for own, _ in scans for each in own]
    measured = [each for each in outcomes if isinstance(each, Measured)]

    sources = {each.source for each in measured}
    on_volumes = {source.series_uid for source in sources if source.kind != DICOM}
    dicom = (e for uid in near if uid not in on_volumes for e in near[uid] if e.kind == DICOM)
    # The copies that were measured come first.
    write_slices(list(dict.fromkeys([*sorted(sources), *dicom])), outputs["used_slices.json"])
    pictures = {key: picture for _, own in scans for key, picture in own.items()}
    write_json(pictures, outputs["pictures.json"], indent=None)

    facts = [
        (
            mask,
            m.annotation_id,
            m.source.slice_uid,
            m.source.kind,
            m.matched_by,
            m.pixel_checksum,
            m.is_altered,
        )
        for m in measured
        for mask in MASKS
    ]
    names = ["measured_on", "id", "slice_uid", "kind", "matched_by", "pixel_checksum", "altered"]
    left_out = [each for each in outcomes if isinstance(each, Exclusion)]
    left_out += _spare_files(list(files.values()), sources)
    rows = pd.DataFrame(facts, columns=names).join(
        _numbers([getattr(m, k) for m in measured for k in MASKS])
    )
    planes = {m.annotation_id: m.plane for m in measured if m.plane is not None}
    centres = dataset.nodules.set_index("annotation_id")[["centroid_y", "centroid_x", "centroid_z"]]
    places = {
        key: place_in(planes[key], *centre)
        for key, *centre in centres.itertuples()
        if key in planes
    }
    rows = rows.join(pd.DataFrame(list(places.values()), list(places), list("xyz"), float), on="id")
    return rows, pd.DataFrame(left_out, columns=Exclusion._fields)


def _measure_in_2d(
    wanted: Sequence[Wanted], nodules: Mapping[str, list[Contour]], series: list[Slice]
) -> tuple[list[Measured | Exclusion], dict[str, str]]:
    """Measure a scan's annotations, and picture its nodules from the files that served."""
    reader = ScanReader()
    outcomes = measure_scan(wanted, series, reader)
    sources = [each.source for each in outcomes if isinstance(each, Measured)]
    if not sources:
        return outcomes, {}
    dicom = list(dict.fromkeys([*sources, *(entry for entry in series if entry.kind == DICOM)]))
    return outcomes, nodule_pictures(
        nodules, dicom if sources[0].kind == DICOM else sources[:1], reader
    )


def measure_3d(
    dataset: Dataset, files: Mapping[str, list[Slice]], threads: int, sound: Collection[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Measure the `sound` annotations in 3D: those whose largest slice passed its check."""
    table, geometries = dataset.annotations, dataset.geometries()
    is_sound = table["annotation_id"].isin(sound)
    outlines: dict[str, dict[str, dict]] = defaultdict(lambda: defaultdict(dict))
    for key in ("annotation_id", "nodule_id"):
        drawn, rows = dataset.outlines(key), table[is_sound.groupby(table[key]).transform("all")]
        for uid, item in rows[["series_uid", key]].to_numpy():
            outlines[uid][key][item] = list(drawn[item].values())
    tasks = [
        partial(_measure_in_3d, dict(outlines[uid]), geometries[uid], series)
        for uid, series in files.items()
        if series and uid in outlines
    ]
    measure_solid(np.zeros((1, 1, 1)), np.ones((1, 1, 1)), (1, 1, 1))  # as above
    outcomes = [each for scan in in_processes(tasks, threads, "measuring") for each in scan]
    measured = [each for each in outcomes if isinstance(each[2], dict)]
    rows = pd.DataFrame([each[:2] for each in measured], columns=["measured_on", "id"])
    left_out = [each for each in outcomes if isinstance(each[2], str)]
    return rows.join(_numbers([each[2] for each in measured])), pd.DataFrame(
        left_out, columns=["measured_on", *Exclusion._fields]
    )


def _measure_in_3d(outlines: Mapping[str, Any], geometry: Geometry, series: list[Slice]) -> list:
    reader = ScanReader()
    return measure_regions(outlines, geometry, lambda uid, z: reader.read(series, uid, z).hu)


def _numbers(rows: list[Any]) -> pd.DataFrame:
    """Make a table of features, in single precision.

    That hides the last bits, which differ between machines.
    """
    return pd.DataFrame(
        [list(row.values()) for row in rows],
        columns=list(rows[0]) if rows else [],
        dtype=np.float32,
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
