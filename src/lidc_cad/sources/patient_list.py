"""A user's list of patients."""

import re
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.sources.sheets import patient_id, read_sheets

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
    for position, row in enumerate(rows):
        if titled := [index for index, cell in enumerate(row) if _is_title(cell)]:
            # A plain "id" beside "patient" is a row number.
            index = max(titled, key=lambda index: len(row[index]))
            cells = (below[index] for below in rows[position + 1 :] if index < len(below))
            return [cell for cell in cells if cell and not _is_title(cell)]
    return None


def _is_title(cell: str) -> bool:
    return bool(_TITLE.fullmatch(re.sub(r"[\W_]", "", cell.lower())))


def _untitled_ids(path: Path, rows: list[list[str]]) -> list[str]:
    """Keep whatever could be meant as an id, so that a misspelt one is refused, not dropped."""
    cells = [(index, cell) for row in rows for index, cell in enumerate(row)]
    spelled_out = {at for at, cell in cells if re.match(r"(?i)lidc.*[0-9]", cell)}
    ids = [(at, cell) for at, cell in cells if re.fullmatch(r"\S*[0-9]\S*", patient_id(cell))]
    if not spelled_out and len(rows) > 1 and len({index for index, _ in ids}) > 1:
        raise InputError(f"{path} has several columns. Title the one to use 'patient_id'.")
    return [cell for index, cell in ids if index in spelled_out or not spelled_out]
