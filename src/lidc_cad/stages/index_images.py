"""List the CT slices in the `images` folder."""

from pathlib import Path

from joblib import Parallel, delayed

from lidc_cad.errors import InputError
from lidc_cad.sources.dicom import DAMAGED_HEADER, index_files
from lidc_cad.sources.folders import files_under
from lidc_cad.stages.files import write_exclusions
from lidc_cad.stages.runner import log
from lidc_cad.stages.stores import write_slices

BATCH = 2000


def run(*, folder: str, threads: int, slices: Path, exclusions: Path) -> None:
    paths = [path for path in files_under(Path(folder)) if not path.lower().endswith(".xml")]
    found, left_out = [], []
    for batch_found, batch_left_out in Parallel(threads)(
        delayed(index_files)(paths[start : start + BATCH]) for start in range(0, len(paths), BATCH)
    ):
        found += batch_found
        left_out += batch_left_out
    if damaged := [item for item, reason in left_out if reason == DAMAGED_HEADER]:
        log.warning("WARNING: files truncated or damaged: %d, such as %s", len(damaged), damaged[0])
    if not found:
        raise InputError(f"{folder} holds no CT slices in DICOM. Check the `images` setting.")
    log.info("%d CT slices among %d files", len(found), len(paths))
    write_slices(found, slices)
    write_exclusions(left_out, exclusions)
