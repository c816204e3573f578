"""Download from the Imaging Data Commons the slices that the experiments need."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import pandas as pd

from lidc_cad.nodules.cohort import example_nodule
from lidc_cad.settings import CohortSettings
from lidc_cad.sources import idc
from lidc_cad.sources.receipts import write_receipt
from lidc_cad.sources.records import Contour
from lidc_cad.stages.files import read_csv
from lidc_cad.stages.progress import with_progress
from lidc_cad.stages.runner import log
from lidc_cad.stages.select_cohort import cohort_of
from lidc_cad.stages.stores import read_contours, write_slices

CONNECTIONS = 32

_Needs = dict[str, set[tuple[str, float]]]  # each series' slices, by UID and position


def run(
    *,
    experiments: list[dict[str, Any]],
    cache: str,
    endpoint: str,
    scans: Path,
    annotations: Path,
    nodules: Path,
    diagnoses: Path,
    patients: Path,
    contours: Path,
    version: str,
    slices: Path,
    receipt: Path,
) -> None:
    tables = read_csv(scans), read_csv(annotations), read_csv(nodules)
    diagnosed = read_csv(diagnoses)["patient_id"], read_csv(patients)["patient_id"]
    drawn = read_contours(contours)
    needs: _Needs = defaultdict(set)
    for experiment in experiments:
        for series_uid, contour in _needed(experiment, *tables, diagnosed, drawn):
            needs[series_uid].add((contour.slice_uid, contour.z))
    folders = {
        uid: idc.SeriesCache(series, Path(cache), endpoint)
        for uid, series in idc.lidc_series().items()
    }
    missing = {uid: folders[uid].missing(wanted) for uid, wanted in needs.items() if uid in folders}
    pending = [folders[uid] for uid, count in missing.items() if count]
    log.info(
        "%d slices to download into %s, about %.0f MB, and at most %.0f MB of headers to find them",
        sum(missing.values()),
        cache,
        sum(missing[f.series.uid] * f.series.megabytes / f.series.files for f in pending),
        sum(folder.series.files for folder in pending) * idc.PROBE_BYTES[0] / 1e6,
    )

    stop = threading.Event()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        try:
            jobs = [pool.submit(folders[uid].download, needs[uid], stop) for uid in missing]
            for job in with_progress(as_completed(jobs), len(jobs), "downloading"):
                job.result()
        finally:
            stop.set()
    cached = [
        entry for folder in folders.values() for entry in folder.slices() if folder.has(entry)
    ]
    write_slices(cached, slices)
    write_receipt((entry.path for entry in cached), version, receipt)


def _needed(
    experiment: dict[str, Any],
    scans: pd.DataFrame,
    annotations: pd.DataFrame,
    nodules: pd.DataFrame,
    diagnosed: tuple[pd.Series, pd.Series],
    drawn: dict[str, list[Contour]],
) -> Iterator[tuple[str, Contour]]:
    """Take the largest slice of what is measured; for 3D features and Figure 2, every slice."""
    settings, ids = CohortSettings(**experiment["cohort"]), annotations["annotation_id"]
    cohort = cohort_of(settings, scans, annotations, nodules, ids)
    wanted = annotations["nodule_id"].isin(cohort.nodules["nodule_id"])
    if settings.rating == "malignancy":
        matched, listed = diagnosed
        of_diagnosed = annotations["patient_id"].isin(
            listed if experiment["by_patient"] else matched
        )
        wanted |= of_diagnosed & (annotations["largest"] | experiment["solid"])
    shown = example_nodule(cohort.nodules.query("scored"))["nodule_id"]
    for row in annotations[wanted].itertuples():
        for contour in drawn[row.annotation_id]:
            if contour.z == row.z or experiment["solid"] or row.nodule_id == shown:
                yield row.series_uid, contour
