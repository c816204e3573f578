"""A user's own table of features."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.ratings import SCALES
from lidc_cad.sources.sheets import Rows, read_sheets

KEYS = ("annotation_id", "nodule_id")
ROOM = 10  # times the limits of other sheets: 80 MB and 20 million cells

# Columns that a table built from this pipeline's own may still have.
_IDS = (*KEYS, "patient_id", "series_uid", "xml_nodule_id", "", "unnamed_0")
_FROM_READERS = re.compile("|".join([*SCALES, "n_readers", "reader", "votes", "p[1-6]"]))


def read_feature_table(path: Path) -> pd.DataFrame:
    """Give the numbers, indexed by `annotation_id` or, if the table has none, by `nodule_id`."""
    for rows in read_sheets(Path(path), ROOM):
        for position, (_, cells) in enumerate(rows[:50]):
            titles = [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in cells]
            for key in filter(titles.__contains__, KEYS):
                return _table(path, titles, rows[position + 1 :], key)
    raise InputError(f"{path} has no column titled annotation_id or nodule_id.")


def _table(path: Path, titles: list[str], rows: Rows, key: str) -> pd.DataFrame:
    names = [title for title in titles if title not in _IDS]
    if leaks := [name for name in names if _FROM_READERS.fullmatch(name)]:
        raise InputError(
            f"{path}: {leaks[0]} comes from the readers who gave the label. Remove it."
        )
    if not names or not rows or len(set(names)) < len(names):
        raise InputError(f"{path} needs rows, and columns of features with different titles.")
    if long := [number for number, cells in rows if any(cells[len(titles) :])]:
        raise InputError(f"{path}, row {long[0]}: there are more values than titles.")
    at, id_at = [titles.index(name) for name in names], titles.index(key)
    # Beside any decimal point, a comma would separate thousands, and is refused.
    has_points = any("." in cells[i] for _, cells in rows for i in at if i < len(cells))
    decimal = "." if has_points else ","
    values, ids = np.empty((len(rows), len(names))), []
    for row, (number, cells) in enumerate(rows):
        cells = cells + [""] * len(titles)
        ids.append(cells[id_at][:1].upper() + cells[id_at][1:].lower())
        for column, index in enumerate(at):
            values[row, column] = _number(cells[index].replace(decimal, "."))
        for column in np.flatnonzero(~np.isfinite(values[row])).tolist():
            text = cells[at[column]]
            raise InputError(f"{path}, row {number}: {names[column]} is {text!r}, not a number.")
    table = pd.DataFrame(values, pd.Index(ids, name=key), names)
    for repeated in table.index[table.index.duplicated()]:
        raise InputError(f"{path}: {repeated!r} has more than one row.")
    return table


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
