"""List the CT slices and volumes in one shard of the `images` folder."""

from pathlib import Path

from joblib import delayed

from lidc_cad.sources.dicom_header import DAMAGED
from lidc_cad.sources.folders import files_under
from lidc_cad.sources.images import index_files
from lidc_cad.stages.files import write_exclusions
from lidc_cad.stages.runner import log, share_of
from lidc_cad.stages.stores import write_slices
from lidc_cad.stages.workers import FILES_A_WORKER, in_processes

BATCH = 4000


def run(*, folder: str, shard: str, threads: int, slices: Path, exclusions: Path) -> None:
    paths = share_of(files_under(Path(folder)), shard)
    batches = [delayed(index_files)(paths[at : at + BATCH]) for at in range(0, len(paths), BATCH)]
    found, left_out = [], []
    for batch_found, batch_left_out in in_processes(
        batches, threads, len(paths) // FILES_A_WORKER, f"reading {len(paths):,} headers"
    ):
        found += batch_found
        left_out += batch_left_out
    if damaged := [item for item, reason in left_out if reason == DAMAGED]:
        log.warning("WARNING: files truncated or damaged: %d, such as %s", len(damaged), damaged[0])
    log.info("%d CT slices or volumes among %d files", len(found), len(paths))
    write_slices(found, slices)
    write_exclusions(left_out, exclusions)
