"""Read a data set's sheet, measure its new rows, and group them into nodules."""

from pathlib import Path
from typing import Any

from lidc_cad.core.dataset import TABLES
from lidc_cad.core.names import Outputs
from lidc_cad.datasets.sheet import measuring
from lidc_cad.datasets.sheet.cache import Cache
from lidc_cad.datasets.sheet.features import feature_table
from lidc_cad.datasets.sheet.reader import Reading, read_sheet
from lidc_cad.features import FAMILIES
from lidc_cad.io.atomic import write_json
from lidc_cad.io.folders import combined_checksum, file_checksum
from lidc_cad.io.tables import write_csv, write_exclusions
from lidc_cad.runtime.messages import counted, log
from lidc_cad.settings.dataset import Sheet


def run(step: dict[str, str], settings: dict[str, Any], threads: int, outputs: Outputs) -> str:
    sheet, cache = Sheet(**settings), Cache(outputs["sheet.json"].with_name("measured"))
    reading = read_sheet(sheet, cache, step["code"], threads)
    dataset, keys = reading.dataset, reading.keys[reading.keys != ""].to_dict()
    for name in TABLES:
        if f"{name}.csv" in outputs and len(table := getattr(dataset, name)):
            write_csv(table, outputs[f"{name}.csv"])
    if keys:
        write_csv(feature_table(cache, keys, FAMILIES), outputs["features.csv"])
    write_exclusions(reading.left_out, outputs["exclusions.csv"])
    write_json(keys, outputs["keys.json"], indent=None)
    pixels = combined_checksum(dataset.annotations["pixel_checksum"])
    about = {
        "settings": settings,
        "folder": str(sheet.root.absolute()),  # where the paths in the tables start
        "has_named_readers": reading.has_named_readers,
        "patients": reading.patients,
        "sha256": {"table": file_checksum(sheet.path), **({"images": pixels} if keys else {})},
    }
    write_json(about, outputs["sheet.json"], indent=None)
    cache.keep_only(set(keys.values()))
    _warn(reading, outputs["exclusions.csv"])
    return (
        f"{counted(len(dataset.annotations), 'row')} of {counted(len(dataset.nodules), 'nodule')} "
        f"in {counted(len(dataset.scans), 'scan')}"
        + f"; {reading.newly_measured:,} newly measured"
        * bool(keys)
    )


def _warn(reading: Reading, listing: Path) -> None:
    if reading.left_out:
        count, (item, reason) = len(reading.left_out), reading.left_out[0]
        log.warning(
            "WARNING: rows left out: %d, such as %s: %s. See %s", count, item, reason, listing
        )
    scans = reading.dataset.scans
    if len(linked := scans[scans["person"] != scans["patient_id"]]):
        log.warning(
            "WARNING: patients who share an image or nearly an id, such as %r and %r, are kept on "
            "one side of each split: %d",
            *linked.iloc[0][["person", "patient_id"]],
            linked["patient_id"].nunique(),
        )


def warm_up() -> None:
    measuring.warm_up(in_3d=False)
