"""Measure one shard of the scans: each annotation on its largest slice, or every region in 3D."""

from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.lidc.measuring import measure_2d, measure_3d
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.io.slice_lists import by_series, read_slices
from lidc_cad.io.tables import write_columns
from lidc_cad.runtime.messages import counted
from lidc_cad.runtime.processes import share_of


def run(
    results: Path, dimensions: int, shard: str, slices: list[Path], threads: int, outputs: Outputs
) -> str:
    dataset, files = StoredDataset(results), by_series(read_slices(slices))
    scans = share_of(list(dataset.annotations["series_uid"].unique()), shard)
    measure_shard = measure_2d if dimensions == 2 else measure_3d
    rows, left_out = measure_shard(dataset, {uid: files[uid] for uid in scans}, threads, outputs)
    write_columns(rows, outputs[f"features_{dimensions}d.npz"])
    write_columns(left_out, outputs[f"exclusions_{dimensions}d.npz"])
    return f"{counted(len(rows), 'region')} in {dimensions}D"
