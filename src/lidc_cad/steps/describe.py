"""Describe LIDC: ratings, features and readers' agreement, and what it was made from."""

from functools import partial
from pathlib import Path

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import Outputs
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.features import MASKS
from lidc_cad.io.atomic import read_json, write_json
from lidc_cad.io.tables import read_csv, write_csv
from lidc_cad.reporting.viewer_data import drawings
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.description import describe
from lidc_cad.runtime.installed import versions


def run(
    results: Path, sources: dict[str, str], pictures: list[Path], threads: int, outputs: Outputs
) -> str:
    dataset, writer = StoredDataset(results), ResultWriter(outputs)
    describe(dataset, dataset.features(MASKS[0]), writer)
    writer.close(threads, partial(_draw_nodules, dataset, pictures, outputs["drawings.json"]))

    work = [results / ".work" / source for source in sources]
    left_out = (read_csv(path.with_suffix(".exclusions.csv")) for path in work)
    write_csv(pd.concat(left_out), outputs["exclusions.csv"])
    sums = {
        k: v for path in work for k, v in read_json(path.with_suffix(".checksums.json")).items()
    }
    write_json(
        {"settings": sources, "sha256": sums, "versions": versions()}, outputs["provenance.json"]
    )
    return f"{writer} of the readers and features"


def _draw_nodules(dataset: Dataset, pictures: list[Path], path: Path) -> None:
    by_nodule = {key: picture for file in pictures for key, picture in read_json(file).items()}
    write_json(drawings(dataset, by_nodule), path, indent=None)
