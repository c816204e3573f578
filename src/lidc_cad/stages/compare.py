"""Put every finished experiment in one table."""

from pathlib import Path

import pandas as pd

from lidc_cad.reporting.score_tables import comparison_table
from lidc_cad.stages.files import read_csv, write_table


def run(*, summaries: list[Path], earlier: dict[str, str], table: list[Path]) -> None:
    """`earlier` is keyed by the summaries of the experiments that this run leaves alone."""
    paths = sorted([*summaries, *map(Path, earlier)])
    write_table(comparison_table(pd.concat(map(read_csv, paths), ignore_index=True)), table)
