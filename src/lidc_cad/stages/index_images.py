"""List the CT slices and volumes in one shard of the `images` folder."""

from pathlib import Path

from joblib import Parallel, delayed

from lidc_cad.sources.dicom_header import DAMAGED
from lidc_cad.sources.folders import files_under
from lidc_cad.sources.images import index_files
from lidc_cad.stages.files import write_exclusions
from lidc_cad.stages.progress import with_progress
from lidc_cad.stages.runner import log, share_of
from lidc_cad.stages.stores import write_slices

BATCH = 4000
FILES_A_WORKER = 20_000  # fewer are read in less time than a worker takes to start


def run(*, folder: str, shard: str, threads: int, slices: Path, exclusions: Path) -> None:
    paths = share_of(files_under(Path(folder)), shard)
    batches = [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]
    workers = Parallel(min(threads, 1 + len(paths) // FILES_A_WORKER), return_as="generator")
    found, left_out = [], []
    for batch_found, batch_left_out in with_progress(
        workers(map(delayed(index_files), batches)), len(batches), f"reading {len(paths):,} headers"
    ):
        found += batch_found
        left_out += batch_left_out
    if damaged := [item for item, reason in left_out if reason == DAMAGED]:
        log.warning("WARNING: files truncated or damaged: %d, such as %s", len(damaged), damaged[0])
    log.info("%d CT slices or volumes among %d files", len(found), len(paths))
    write_slices(found, slices)
    write_exclusions(left_out, exclusions)
