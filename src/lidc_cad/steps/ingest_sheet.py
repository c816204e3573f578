"""Read a data set's sheet, measure its new rows, and group them into nodules."""

import os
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


def run(
    results: Path, step: dict[str, str], settings: dict[str, Any], threads: int, outputs: Outputs
) -> str:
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
    root = (
        sheet.root
        if sheet.root.is_absolute()
        else os.path.relpath(sheet.root.resolve(), results.resolve())
    )
    about = {
        "settings": settings,
        "folder": str(root),  # where the paths in the tables start, from the results
        "has_named_readers": reading.has_named_readers,
        "patients": reading.patients,
        "negatives": reading.negatives,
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
    scans, annotations = reading.dataset.scans, reading.dataset.annotations
    if len(pieces := annotations["row"][~annotations["votes"]]):
        log.warning(
            "WARNING: rows that are a reader's smaller piece of a nodule, and so have no vote: %d, "
            "such as row %d",
            len(pieces),
            pieces.min(),
        )
    drawn = annotations[annotations["mask"] != ""]
    if len(lent := drawn["row"][drawn.groupby("mask")["patient_id"].transform("nunique") > 1]):
        log.warning(
            "WARNING: rows whose mask is also another patient's: %d, such as row %d",
            len(lent),
            lent.min(),
        )
    if len(annotations) > len(reading.dataset.nodules) and not reading.has_named_readers:
        log.info("no column is titled reader, so readers are numbered within each nodule")
    copies = annotations["row"][annotations.duplicated(["nodule_id", "mask", "label", "z"])]
    if len(copies) and not reading.has_named_readers:
        log.warning(
            "WARNING: with no column `reader`, rows that repeat a mask count as other readers: %d, "
            "such as row %d",
            len(copies),
            copies.min(),
        )
    if len(linked := scans[scans["person"] != scans["patient_id"]]):
        log.warning(
            "WARNING: patients who share an image or nearly an id, such as %r and %r, are kept on "
            "one side of each split: %d",
            *linked.iloc[0][["person", "patient_id"]],
            linked["patient_id"].nunique(),
        )


def warm_up() -> None:
    measuring.warm_up(in_3d=False)
