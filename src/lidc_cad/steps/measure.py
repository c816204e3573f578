"""Measure one shard of the scans: each annotation on its largest slice, or every region in 3D."""

from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.lidc.measuring import measure_2d, measure_3d
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.io.slice_lists import by_series, read_slices
from lidc_cad.io.tables import read_columns, write_columns
from lidc_cad.runtime.messages import counted
from lidc_cad.runtime.processes import share_of


def run(
    results: Path, dimensions: int, shard: str, slices: list[Path], threads: int, outputs: Outputs
) -> str:
    dataset, files = StoredDataset(results), by_series(read_slices(slices))
    scans = share_of(list(dataset.annotations["series_uid"].unique()), shard)
    own = {uid: files[uid] for uid in scans}
    if dimensions == 2:
        rows, left_out = measure_2d(dataset, own, threads, outputs)
    else:
        sound = read_columns(outputs["features_3d.npz"].with_name("features_2d.npz"))["id"]
        rows, left_out = measure_3d(dataset, own, threads, sound)
    write_columns(rows, outputs[f"features_{dimensions}d.npz"])
    write_columns(left_out, outputs[f"exclusions_{dimensions}d.npz"])
    return f"the {dimensions}D features of {counted(len(rows), 'mask')}"
