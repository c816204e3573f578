"""Download from the Imaging Data Commons the slices that the experiments need."""

import threading
from collections import defaultdict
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
    cohorts: list[dict[str, Any]],
    cache: str,
    endpoint: str,
    scans: Path,
    annotations: Path,
    nodules: Path,
    diagnoses: Path,
    contours: Path,
    version: str,
    slices: Path,
    receipt: Path,
) -> None:
    tables = read_csv(scans), read_csv(annotations), read_csv(nodules)
    settings = [CohortSettings(**cohort) for cohort in cohorts]
    needs = _needs(settings, *tables, read_csv(diagnoses), read_contours(contours))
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


def _needs(
    cohorts: list[CohortSettings],
    scans: pd.DataFrame,
    annotations: pd.DataFrame,
    nodules: pd.DataFrame,
    diagnoses: pd.DataFrame,
    drawn: dict[str, list[Contour]],
) -> _Needs:
    """Take the largest slice of what is measured, and every slice of Figure 2's nodule."""
    measured, shown = set(), set()
    for settings in cohorts:
        cohort = cohort_of(settings, scans, annotations, nodules, annotations["annotation_id"])
        votes = cohort.annotations
        measured |= {*votes["annotation_id"], *cohort.nodules["annotation_id"]}
        shown |= set(
            votes["annotation_id"][
                votes["nodule_id"] == example_nodule(cohort.nodules)["nodule_id"]
            ]
        )
        if settings.rating == "malignancy":
            measured |= set(
                nodules["annotation_id"][nodules["nodule_id"].isin(diagnoses["nodule_id"])]
            )
    needs: _Needs = defaultdict(set)
    for row in annotations[annotations["annotation_id"].isin(measured)].itertuples():
        contours = (
            c for c in drawn[row.annotation_id] if c.z == row.z or row.annotation_id in shown
        )
        needs[row.series_uid] |= {(contour.slice_uid, contour.z) for contour in contours}
    return needs
