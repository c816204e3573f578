"""A user's list of patients."""

import re
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.sources.sheets import patient_id, read_sheets

_TITLE = re.compile(r"(tcia)?(patient|subject|case)s?(ids?)?|ids?")


def read_patient_list(path: Path) -> list[str]:
    """Read the column titled as patient ids or, without such a title, a bare list of ids."""
    sheets = [[cells for _, cells in rows] for rows in read_sheets(Path(path))]
    for rows in sheets:
        if column := _titled_column(rows):
            return sorted(set(map(patient_id, column)))
    cells = [cell for rows in sheets for row in rows for cell in row if cell]
    # Where ids are spelled out, other cells are a title or notes; bare numbers must stand alone.
    spelled_out = [cell for cell in cells if re.fullmatch(r"(?i)lidc\S*[0-9]", cell)]
    if not spelled_out and any(sum(map(bool, row)) > 1 for rows in sheets for row in rows[1:]):
        raise InputError(f"{path} has several columns. Title the one to use 'patient_id'.")
    if not cells:
        raise InputError(f"{path} lists no patients.")
    return sorted(set(map(patient_id, spelled_out or cells)))


def _titled_column(rows: list[list[str]]) -> list[str]:
    for position, row in enumerate(rows):
        titles = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
        # A plain "id" beside "patient" is a row number.
        found = [index for index, title in enumerate(titles) if _TITLE.fullmatch(title)]
        if found:
            index = max(found, key=lambda index: len(titles[index]))
            cells = (below[index] for below in rows[position + 1 :] if index < len(below))
            return [c for c in cells if c and not _TITLE.fullmatch(re.sub(r"[\W_]", "", c.lower()))]
    return []
