"""Download from the Imaging Data Commons the slices that the experiments need."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import Outputs
from lidc_cad.core.records import Contour
from lidc_cad.datasets.cohorts import cohort_of
from lidc_cad.datasets.lidc import idc
from lidc_cad.datasets.lidc.cache_state import write_cache_state
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.io.slice_lists import write_slices
from lidc_cad.nodules.cohort import example_nodule
from lidc_cad.runtime.messages import counted, log, with_progress
from lidc_cad.settings.cohort import CohortSettings

CONNECTIONS = 32


def run(
    results: Path,
    needs: list[dict[str, Any]],
    cache: str,
    endpoint: str,
    version: str,
    outputs: Outputs,
) -> str:
    dataset = StoredDataset(results)
    wanted: dict[str, set[tuple[str, float]]] = defaultdict(set)  # each series' UIDs and positions
    for need in needs:
        for series_uid, contour in _needed(dataset, **need):
            wanted[series_uid].add((contour.slice_uid, contour.z))

    folders = {
        uid: idc.SeriesCache(series, Path(cache), endpoint)
        for uid, series in idc.lidc_series().items()
    }
    missing = {uid: folders[uid].missing(each) for uid, each in wanted.items() if uid in folders}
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
            jobs = [pool.submit(folders[uid].download, wanted[uid], stop) for uid in missing]
            for job in with_progress(as_completed(jobs), len(jobs), "downloading"):
                job.result()
        finally:
            stop.set()
    cached = [
        entry for folder in folders.values() for entry in folder.slices() if folder.has(entry)
    ]
    write_slices(cached, outputs["downloaded_slices.json"])
    write_cache_state((entry.path for entry in cached), version, outputs["images.cache.json"])
    return f"{counted(len(cached), 'slice')} in {cache}"


def _needed(
    dataset: Dataset, settings: dict[str, Any], is_3d: bool, by_patient: bool
) -> Iterator[tuple[str, Contour]]:
    """Take the largest slice of what is measured; for 3D features and Figure 2, every slice."""
    chosen, annotations = CohortSettings(**settings), dataset.annotations
    cohort = cohort_of(dataset, chosen, annotations["annotation_id"])
    wanted = annotations["nodule_id"].isin(cohort.nodules["nodule_id"])
    if chosen.rating == "malignancy":
        diagnosed = dataset.diagnosed_patients if by_patient else dataset.diagnoses
        of_diagnosed = annotations["patient_id"].isin(diagnosed["patient_id"])
        wanted |= of_diagnosed & (annotations["largest"] | is_3d)
    shown = example_nodule(cohort.nodules.query("scored"))["nodule_id"]
    for row in annotations[wanted].itertuples():
        for contour in dataset.contours[row.annotation_id]:
            if contour.z == row.z or is_3d or row.nodule_id == shown:
                yield row.series_uid, contour
