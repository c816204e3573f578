"""Describe a sheet's data set: ratings, features and readers, and what it was made from."""

from functools import partial
from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.features import MASKS
from lidc_cad.io.atomic import write_json
from lidc_cad.reporting import style
from lidc_cad.reporting.viewer_data import drawings
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.description import describe
from lidc_cad.runtime.installed import versions


def run(results: Path, dataset: str, threads: int, outputs: Outputs) -> str:
    stored, writer = StoredSheet(results, dataset), ResultWriter(outputs)
    describe(stored, stored.features(MASKS[0]) if stored.keys else None, writer)
    writer.close(threads, partial(_draw_nodules, stored, outputs["drawings.json"]))
    record = {"settings": {"dataset": stored.about["settings"]}, "sha256": stored.about["sha256"]}
    write_json(record | {"versions": versions()}, outputs["provenance.json"])
    return f"{writer} of the readers and features"


def _draw_nodules(stored: StoredSheet, path: Path) -> None:
    # The report gets passed around, so a user's pixels enter it only on request.
    pictures = dict(stored.pictures()) if stored.keys and stored.sheet.report_pixels else {}
    write_json(drawings(stored, pictures) if stored.keys else None, path, indent=None)


def warm_up() -> None:
    style.load_backends()
