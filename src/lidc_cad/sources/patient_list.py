"""A user's list of patients."""

import re
from itertools import dropwhile
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.sources.sheets import patient_id, read_sheets

_LIDC_ID = re.compile(r"(?i)lidc.*[0-9]")
_TITLE = re.compile(r"(tcia)?(patient|subject|case)s?(ids?)?|ids?")


def read_patient_list(path: Path) -> list[str]:
    """Read the column titled as patient ids or, without such a title, a bare list of ids."""
    sheets = [[cells for _, cells in rows] for rows in read_sheets(Path(path))]
    titled = [column for rows in sheets if (column := _titled_column(rows)) is not None]
    cells = titled[0] if titled else _untitled_ids(path, [row for rows in sheets for row in rows])
    if not cells:
        raise InputError(f"{path} lists no patients.")
    return sorted(set(map(patient_id, cells)))


def _titled_column(rows: list[list[str]]) -> list[str] | None:
    has_lidc_ids = any(_LIDC_ID.match(cell) for row in rows for cell in row)
    for position, row in enumerate(rows):
        titled = [index for index, cell in enumerate(row) if _is_title(cell)]
        widths = [sum(map(bool, cells)) for cells in rows[position:]] if titled else []
        # A lone "Patients" above several columns is the sheet's title, not a column's.
        if titled and (widths[0] > 1 or max(widths) == 1):
            index = max(titled, key=lambda index: len(row[index]))  # a plain "id" is a row number
            cells = (below[index] for below in rows[position + 1 :] if index < len(below))
            column = [cell for cell in cells if cell and not _is_title(cell)]
            return column if not has_lidc_ids or any(map(_LIDC_ID.match, column)) else None
    return None


def _is_title(cell: str) -> bool:
    return bool(_TITLE.fullmatch(re.sub(r"[\W_]", "", cell.lower())))


def _untitled_ids(path: Path, rows: list[list[str]]) -> list[str]:
    """Keep whatever could be meant as an id, so that a misspelt one is refused, not dropped."""
    # Above the first id is a title, or the "0" that pandas gives a column without a name.
    is_id = re.compile(r"(?!0$)\S*[0-9]\S*$|(?i:lidc).*[0-9]").match
    body = list(dropwhile(lambda row: not any(map(is_id, row)), rows))
    cells = [(at, cell) for row in body for at, cell in enumerate(row) if re.search("[0-9]", cell)]
    spelled_out = {at for at, cell in cells if _LIDC_ID.match(cell)}
    if not spelled_out and len(body) > 1 and len({at for at, _ in cells}) > 1:
        raise InputError(f"{path} has several columns. Title the one to use 'patient_id'.")
    return [cell for at, cell in cells if at in spelled_out or not spelled_out]
