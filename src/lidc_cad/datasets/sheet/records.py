"""A sheet's rows one by one, with their numbers read and their paths found."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.spelling import BLANKS, same_form
from lidc_cad.io.user_tables import number
from lidc_cad.nodules.drawings import Drawing

POINT = ["x", "y", "z"]
_NUMBERS = [*POINT, "diameter_mm", "spacing"]


class Row(NamedTuple):
    """A row of the sheet. Text is empty where the sheet has no such column."""

    number: int
    patient: str
    image: str  # from the sheet's folder; for ratings without images, the name of the scan
    mask: str
    label: str
    reader: str
    nodule: str
    drawing: Drawing | None  # None for ratings without images
    point: tuple[float, float, float]  # x, y and z, or NaN
    diameter_mm: float
    blank: str  # a cell that it needs, and lacks
    fault: str  # what is wrong with one of its numbers


def records(cells: pd.DataFrame, root: Path, spacing_unit: float = 1) -> Iterator[Row]:
    """Yield the rows of `Rows.cells`. `spacing_unit` is in millimetres."""
    has_images, prefix = "image_file" in cells, f"{root}{os.sep}"
    names = [
        "patient",
        "scan",
        "image_file",
        "mask_file",
        "label",
        "reader",
        "nodule",
        "series_uid",
    ]
    table = cells.reindex(columns=[*names, *_NUMBERS], fill_value="")
    table["label"] = table["label"].str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
    for at, row in zip(cells.index.tolist(), table.to_numpy().tolist(), strict=True):
        patient, scan, image, mask, label, reader, nodule, series_uid = row[: len(names)]
        used = {
            key: cell
            for key, cell in zip(_NUMBERS, row[len(names) :], strict=True)
            if not mask or key == "spacing"
        }
        values = {
            key: number(cell.replace(",", "."))
            for key, cell in used.items()
            if same_form(cell) not in BLANKS
        }
        x, y, z, diameter, spacing = (values.get(key, np.nan) for key in _NUMBERS)
        is_placed = set(POINT) <= values.keys()
        lacking = {
            "mask" if "mask" in cells else "place": not (
                mask or is_placed or (nodule and not has_images)
            ),
            "patient": not patient,
            "image": has_images and not image,
            "reader": "reader" in cells and not reader,
        }
        faults = [
            f"{key} is {used[key]!r}, not a number{'' if key in POINT else ' above 0'}"
            for key, value in values.items()
            if not np.isfinite(value) or (key not in POINT and value <= 0)
        ]
        drawing = Drawing(
            image,
            mask,
            (label,) if label else (),
            point=(x, y, z) if is_placed else None,
            diameter=values.get("diameter_mm"),
            pixel_size=spacing * spacing_unit if "spacing" in values else None,
            series_uid=series_uid,
        )
        # Ids must not depend on how a path was typed, nor on where the folder is.
        image, mask = (path.removeprefix(prefix).replace(os.sep, "/") for path in (image, mask))
        yield Row(
            at,
            patient,
            image if has_images else scan,
            mask,
            label,
            reader,
            nodule,
            drawing if has_images else None,
            (x, y, z),
            diameter,
            next(filter(lacking.__getitem__, lacking), ""),
            next(iter(faults), ""),
        )
