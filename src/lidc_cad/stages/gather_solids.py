"""Join the shards' 3D features of one region."""

from pathlib import Path

import pandas as pd

from lidc_cad.stages.files import read_csv, write_csv
from lidc_cad.stages.runner import log
from lidc_cad.stages.solid_targets import key_of


def run(
    *,
    region: str,
    annotations: Path,
    shards: list[Path],
    left_out: list[Path],
    values: Path,
    exclusions: Path,
) -> None:
    in_order = read_csv(annotations)[[key_of(region)]].drop_duplicates()
    measured = in_order.merge(pd.concat(map(read_csv, shards)).astype({key_of(region): str}))
    excluded = pd.concat(map(read_csv, left_out)).sort_values("item")
    log.info("3D features for %d of %d", len(measured), len(in_order))
    write_csv(measured.astype(dict.fromkeys(measured.columns[1:], "float32")), values)
    write_csv(excluded, exclusions)
