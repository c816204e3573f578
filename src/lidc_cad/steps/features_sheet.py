"""Write the 3D features of one region, for a data set from a sheet."""

from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.sheet.features import feature_table, panel_table
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.features import FAMILIES_3D, ONE_READER
from lidc_cad.io.tables import write_csv
from lidc_cad.runtime.messages import counted


def run(results: Path, dataset: str, region: str, threads: int, outputs: Outputs) -> str:
    stored = StoredSheet(results, dataset)
    if region == ONE_READER:
        table = feature_table(stored.cache, stored.keys, FAMILIES_3D)
    else:
        table = panel_table(stored, region, threads)
    write_csv(table, outputs[f"{region}.csv"])
    return f"{table.shape[1] - 1} features of {counted(len(table), 'mask')}"
