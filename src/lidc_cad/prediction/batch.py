"""Predicting many rows, a scan at a time on each core."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import cpu_count

from lidc_cad.datasets.sheet.measuring import warm_up
from lidc_cad.datasets.sheet.records import Row
from lidc_cad.errors import InputError
from lidc_cad.io.image import Image
from lidc_cad.io.ledger import Ledger
from lidc_cad.io.scans import ScanOpener
from lidc_cad.nodules.drawings import Drawing, Region, only_region
from lidc_cad.prediction.nodules import Nodule, read_nodules
from lidc_cad.prediction.report import leading_columns, predict_nodules
from lidc_cad.prediction.saved import SavedModel
from lidc_cad.runtime.processes import in_processes

MOST_PICTURED = 30  # nodules on one page


@dataclass(frozen=True)
class Options:
    model: SavedModel
    coverage: float = 0.9
    grow: bool = False
    masks: Path | None = None  # the folder for each outline
    pictures: Path | None = None  # and for its picture

    def __post_init__(self) -> None:
        if not 0 < self.coverage <= 0.999:
            raise InputError(f"--coverage must be above 0 and at most 0.999, not {self.coverage}.")
        for folder in filter(None, (self.masks, self.pictures)):
            if any(path.is_file() for path in (folder, *folder.parents)):
                raise InputError(f"{folder} must be a folder.")

    def files(self, stem: str) -> tuple[Path | None, Path | None]:
        """Name a nodule's outline and its picture. `stem` may be any text."""
        stem = re.sub(r"[^A-Za-z0-9.-]+", "_", stem)[:100]
        ending = ".png" if self.model.dimensions == 2 else ".nii.gz"
        return (
            self.masks and self.masks / f"{stem}_mask{ending}",
            self.pictures and self.pictures / f"{stem}.png",
        )


def predict_rows(
    rows: Sequence[tuple[Row, dict[str, str]]],
    options: Options,
    cores: int | None,
    keep: bool = False,
) -> tuple[pd.DataFrame, list[Nodule]]:
    """Return the table of predictions and, if asked to `keep` them, the first nodules predicted."""
    by_image = defaultdict(list)
    for place, (row, _) in enumerate(rows):
        claim(options.files(_stem(row)), check_only=True)
        by_image[row.image].append((row, keep and place < MOST_PICTURED))
    warm_up(options.model.dimensions == 3)
    tasks = [partial(_predict_scan, own, options) for own in by_image.values()]
    scans = in_processes(tasks, cores or cpu_count(), "predicting")
    found = {number: result for scan in scans for number, result in scan.items()}
    table = pd.DataFrame(
        {"row": row.number, **cells, **found[row.number][0]} for row, cells in rows
    )
    first = leading_columns(options.model)
    table = table.reindex(columns=[*first, *table.columns.drop(first, errors="ignore")])
    table = table.fillna(dict.fromkeys(table.select_dtypes(exclude="number"), ""))
    return table, [nodule for row, _ in rows if (nodule := found[row.number][1])]


def predict_drawing(
    drawing: Drawing, patient: str, stem: str, options: Options, opener: ScanOpener, is_one: bool
) -> tuple[pd.DataFrame, list[Nodule]]:
    """Predict a mask's regions, or a point. Unless `is_one`, each file's `stem` gets its label."""
    image, nodules = read_nodules(options.model, drawing, opener)
    if is_one:
        only_region(drawing, [nodule.region for nodule in nodules])
    is_grown = options.grow and bool(drawing.mask)
    nodules = [nodule.moved(1) for nodule in nodules] if is_grown else nodules
    places_edges = options.model.is_from_lidc and not is_grown
    table = predict_nodules(options.model, nodules, options.coverage, places_edges, patient)
    table["image"] = str(Path(drawing.image).absolute())
    table["mask"] = drawing.mask and str(Path(drawing.mask).absolute())
    for at, nodule in enumerate(nodules):
        mask, picture = options.files(stem if is_one else f"{stem}_{nodule.region.label}")
        claim((mask, picture))
        if mask:
            _save_mask(nodule.region, image, mask)
            table.loc[at, ["mask", "label"]] = str(mask.absolute()), 1
        if picture:
            save_picture([nodule], table[at : at + 1], options.model, picture)
    return table, nodules


def claim(paths: Sequence[Path | None], check_only: bool = False) -> None:
    for path in filter(None, paths):
        (Ledger.check if check_only else Ledger.claim)(Ledger(path.parent), [path])


def save_picture(
    nodules: Sequence[Nodule], table: pd.DataFrame, model: SavedModel, path: Path
) -> None:
    from lidc_cad.prediction.picture import picture  # Matplotlib is slow to import
    from lidc_cad.reporting.style import save_pdf, save_png

    save = save_pdf if path.suffix.lower() == ".pdf" else save_png
    save(picture(nodules[:MOST_PICTURED], table, model), path)


def _save_mask(region: Region, image: Image, path: Path) -> None:
    from lidc_cad.io.mask_files import write_mask

    write_mask(region.masks, image, path)


def _stem(row: Row) -> str:
    return f"{row.number}_{row.patient}"


def _predict_scan(
    rows: Sequence[tuple[Row, bool]], options: Options
) -> dict[int, tuple[dict[str, Any], Nodule | None]]:
    opener, found = ScanOpener(options.model.modality), {}
    for row, is_kept in rows:
        try:
            if row.blank or row.fault or not row.drawing:
                raise InputError(f"its {row.blank} is blank" if row.blank else row.fault)
            table, (nodule,) = predict_drawing(
                row.drawing, row.patient, _stem(row), options, opener, is_one=True
            )
            found[row.number] = (
                {**table.to_dict("records")[0], "error": ""},
                nodule if is_kept else None,
            )
        except InputError as error:
            found[row.number] = (
                {"patient": row.patient, "error": str(error).removesuffix(".")},
                None,
            )
    return found
