"""Describe a sheet's data set: ratings, features and readers, and what it was made from."""

from functools import partial
from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.features import MASKS
from lidc_cad.io.atomic import write_json
from lidc_cad.reporting import style
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.description import describe, write_drawn
from lidc_cad.runtime.installed import versions


def run(results: Path, dataset: str, threads: int, outputs: Outputs) -> str:
    stored, writer, drawn = (
        StoredSheet(results, dataset),
        ResultWriter(outputs),
        outputs["drawn.json"],
    )
    describe(stored, stored.features(MASKS[0]) if stored.keys else None, writer)
    # The report gets passed around, so it has the outlines of a user's images but no pixels.
    draw = (
        partial(write_drawn, stored, {}, drawn) if stored.keys else partial(write_json, None, drawn)
    )
    writer.close(threads, draw)
    record = {"settings": {"dataset": stored.about["settings"]}, "sha256": stored.about["sha256"]}
    write_json(record | {"versions": versions()}, outputs["provenance.json"])
    return f"{writer} of the readers and features"


def warm_up() -> None:
    style.load_backends()
