"""List the CT slices and volumes in one shard of the `images` folder."""

from functools import partial
from pathlib import Path

import pandas as pd

from lidc_cad.core.names import Outputs
from lidc_cad.core.records import Exclusion
from lidc_cad.datasets.lidc import UID_ROOT
from lidc_cad.io.dicom_header import DAMAGED
from lidc_cad.io.folders import files_under
from lidc_cad.io.image_index import index_files
from lidc_cad.io.slice_lists import write_slices
from lidc_cad.io.tables import write_columns
from lidc_cad.runtime.messages import counted, log
from lidc_cad.runtime.processes import in_processes, share_of

BATCH = 4000  # files


def run(folder: str, shard: str, threads: int, outputs: Outputs) -> str:
    paths = share_of(files_under(Path(folder)), shard)
    index_files(paths[:1])  # loads the compiled code once, for all workers
    tasks = [
        partial(index_files, paths[at : at + BATCH], UID_ROOT) for at in range(0, len(paths), BATCH)
    ]
    batches = in_processes(tasks, threads, f"reading {len(paths):,} headers")
    found = [entry for slices, _ in batches for entry in slices]
    left_out = [entry for _, others in batches for entry in others]
    if damaged := [item for item, reason in left_out if reason == DAMAGED]:
        log.warning("WARNING: files truncated or damaged: %d, such as %s", len(damaged), damaged[0])
    write_slices(found, outputs["slices.json"])
    write_columns(pd.DataFrame(left_out, columns=Exclusion._fields), outputs["exclusions.npz"])
    return f"{len(found):,} CT slices or volumes among {counted(len(paths), 'file')}"
