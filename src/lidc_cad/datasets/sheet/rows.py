"""A data set's sheet as a table whose columns have our names. No image is opened here."""

import re
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.scale import OUTCOME
from lidc_cad.core.spelling import same_form
from lidc_cad.datasets.sheet.records import POINT
from lidc_cad.errors import InputError
from lidc_cad.io.folders import files_fingerprint
from lidc_cad.io.paths import files_of, is_picture, located
from lidc_cad.io.user_tables import plain, read_user_table, title_in
from lidc_cad.settings.dataset import Sheet

MAX_ROWS = 200_000


class Rows(NamedTuple):
    """A sheet's cells as text. Both tables are indexed by its row numbers."""

    # A column for each key of `Columns` that the sheet has, and for `spacing`. With images,
    # `image_file` and `mask_file` are the paths that the cells mean.
    cells: pd.DataFrame
    opinions: pd.DataFrame  # a column for each rating, and for the outcome

    @property
    def has_images(self) -> bool:
        return "image_file" in self.cells

    @property
    def has_volumes(self) -> bool:
        return self.has_images and not self.cells.filter(like="_file").map(is_picture).any(
            axis=None
        )

    def fingerprint(self, table: str) -> str:
        """Digest the times and sizes of the sheet and of every file that it names."""
        paths = self.cells.filter(like="_file").to_numpy().ravel().tolist()
        files = (file for path in dict.fromkeys(filter(None, paths)) for file in files_of(path))
        return files_fingerprint([table, *files])


def read_rows(sheet: Sheet) -> Rows:
    """Read the sheet, and refuse it if it lacks a column that its settings or its kind need."""
    named = {key: title for key, title in sheet.columns if title}
    text = read_user_table(sheet.path, [plain(named.get("patient", "patient"))])
    if text.empty or len(text) > MAX_ROWS:
        raise InputError(f"{sheet.path} must have from 1 to {MAX_ROWS:,} rows, not {len(text):,}.")

    def column(title: str) -> pd.Series:
        if (found := title_in(title, text.columns)) not in text:
            close = "".join(f" Did you mean {c}?" for c in get_close_matches(found, list(text), 1))
            raise InputError(f"{sheet.path} has no column titled {title}.{close}")
        return text[found]

    rated = {name: rating.column or name for name, rating in sheet.ratings.items()}
    rated |= {OUTCOME: sheet.outcome.column} if sheet.outcome else {}
    named |= {"spacing": sheet.spacing.column} if sheet.spacing else {}
    # A column titled "label" that holds the outcome is not also the mask's label.
    free = set(text) - set(map(plain, [*named.values(), *rated.values()]))
    titles = {key: key for key, _ in sheet.columns if key in free} | named
    cells = pd.DataFrame({key: column(title) for key, title in titles.items()})
    opinions = pd.DataFrame({name: column(title) for name, title in rated.items()}, text.index)
    if "nodule" not in named and _has_nodule_flag(cells):
        cells = cells.drop(columns="nodule")
    _check_kind(sheet, cells)
    for key in cells.columns.intersection(["reader", "nodule"]):
        cells[key] = _one_spelling(cells[key])
    if "label" not in named and {"mask", "label"} <= set(cells) and (cells["label"] == "0").any():
        raise InputError(
            f"{sheet.path}: the column label holds 0, so it does not name regions of the masks. "
            "Make it a rating or the outcome, or give it another title."
        )
    if "image" in cells and ("mask" in cells or set(POINT) <= set(cells)):
        typed = cells.reindex(columns=["image", "mask"], fill_value="")
        paths = located(typed.to_numpy().ravel(), sheet.root) | {"": ""}
        cells = cells.assign(**{f"{key}_file": typed[key].map(paths) for key in typed})
    return Rows(cells, opinions)


def _has_nodule_flag(cells: pd.DataFrame) -> bool:
    """Whether a column titled nodule says if each point is one, as LNDb's does, and not which.

    It then holds only 0 and 1, and gives one of those to two points of one reader in a scan.
    """
    if "mask" in cells or not {"nodule", "reader", *POINT} <= set(cells):
        return False
    is_binary = cells["nodule"].map(same_form).isin(["0", "1", "true", "false", "yes", "no"]).all()
    owners = cells.drop_duplicates().drop(columns=[*POINT, "diameter_mm"], errors="ignore")
    return bool(is_binary and owners.duplicated().any())


def _check_kind(sheet: Sheet, cells: pd.DataFrame) -> None:
    advice = f"Give its title under datasets.{sheet.name}.columns."
    if "mask" in cells:
        needed = ["image"]
    elif "nodule" in cells and cells.columns.intersection(POINT).empty:
        needed = []
    elif cells.columns.intersection(POINT).empty:
        raise InputError(
            f"{sheet.path} has no column titled mask. {advice} Without masks it needs x, y and "
            "z, or nodule."
        )
    else:
        needed = POINT
    for key in (key for key in needed if key not in cells):
        raise InputError(f"{sheet.path} has no column titled {key}. {advice}")
    if "image" not in cells and not sheet.ratings:
        raise InputError(f"{sheet.path} has no column titled image, and no `ratings` are set.")


def _one_spelling(names: pd.Series) -> np.ndarray:
    """Give "Ann" and "ann", or 1 and 1.0, the same spelling, whatever the order of the rows."""
    # As an id, 1.10 is not 1.1.
    forms = {n: n if re.search(r"[.,]0*[1-9]", n) else same_form(n) for n in names.unique()}
    chosen = {forms[name]: name for name in sorted(forms, key=lambda n: (len(n), n), reverse=True)}
    return names.map(forms).map(chosen).to_numpy()
