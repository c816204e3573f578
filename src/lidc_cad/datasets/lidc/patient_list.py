"""A user's list of patients."""

import re
from itertools import dropwhile
from pathlib import Path

from lidc_cad.core.spelling import uid_in
from lidc_cad.errors import InputError
from lidc_cad.io.sheets import read_sheets

_LIDC_ID = re.compile(r"(?i)lidc.*[0-9]")
_NUMBER = "(ids?|no|nr|numbers?)"
_PATIENTS = re.compile(
    rf"(tcia|lidc(idri)?)?(patient|subject)s?{_NUMBER}?|(tcia|lidc(idri)?)(case)?{_NUMBER}?"
)
_TITLE = re.compile(rf"{_PATIENTS.pattern}|(tcia)?cases?{_NUMBER}?|ids?")


def patient_id(text: str) -> str:
    """Spell a LIDC patient id as TCIA does. Any other text is returned as it is.

    >>> [patient_id(text) for text in ("lidc-idri-0068", "68", "ward 7")]
    ['LIDC-IDRI-0068', 'LIDC-IDRI-0068', 'ward 7']
    """
    pattern = r"(?:LIDC[\W_]?(?:IDRI[\W_]?)?)?0*([0-9]{1,4})(?:[.,]0+)?"
    match = re.fullmatch(pattern, text.strip(), re.IGNORECASE)
    return f"LIDC-IDRI-{int(match[1]):04}" if match else text.strip()


def read_patient_list(path: Path) -> list[str]:
    """Read the column titled as patient ids or, without such a title, a bare list of ids.

    A sheet that has series UIDs and no LIDC patient id, as LUNA16's have, gives those.
    """
    sheets = [[cells for _, cells in rows] for rows in read_sheets(Path(path))]
    cells = [cell for rows in sheets for row in rows for cell in row]
    series = sorted({cell for cell in cells if cell and uid_in(cell) == cell})
    if series and not any(map(_LIDC_ID.match, cells)):
        return series
    matching = [
        column for rows in sheets if (column := _column_under_a_title(path, rows)) is not None
    ]
    cells = (
        matching[0] if matching else _untitled_ids(path, [row for rows in sheets for row in rows])
    )
    if not cells:
        raise InputError(f"{path} lists no patients.")
    return sorted(set(map(patient_id, cells)))


def _column_under_a_title(path: Path, rows: list[list[str]]) -> list[str] | None:
    for position, row in enumerate(rows):
        matching = [index for index, cell in enumerate(row) if _is_title(cell)]
        widths = [sum(map(bool, cells)) for cells in rows[position:]] if matching else []
        # A lone "Patients" above several columns is the sheet's title, not a column's.
        if matching and (widths[0] > 1 or max(widths) == 1):
            return _column_of_ids(
                path, row, [below for below in rows[position + 1 :] if below != row]
            )
    return None


def _column_of_ids(path: Path, titles: list[str], body: list[list[str]]) -> list[str] | None:
    """Return the one column that can be meant, or None if ids are spelt out under no such title."""
    columns = [
        [row[at] for row in body if at < len(row) and row[at] and not _is_title(row[at])]
        for at in range(len(titles))
    ]
    matching = [at for at, title in enumerate(titles) if _is_title(title)]
    if any(_LIDC_ID.match(cell) for row in body for cell in row):
        found = [at for at in matching if any(map(_LIDC_ID.match, columns[at]))]
    else:
        found = [at for at in matching if _is_title(titles[at], _PATIENTS)] or matching
        # An "id" of 1, 2, 3 may only number the rows, beside the patients' numbers.
        cells = columns[found[0]]
        if not _is_title(titles[found[0]], _PATIENTS) and cells == [
            str(n + 1) for n in range(len(cells))
        ]:
            found += (
                at for at, each in enumerate(columns) if each and all(map(str.isdecimal, each))
            )
    if len({frozenset(map(patient_id, columns[at])) for at in found}) > 1:
        names = " or ".join(repr(titles[at]) for at in dict.fromkeys(found))
        raise InputError(
            f"{path}: the patients could be {names}. Keep only one, titled patient_id."
        )
    return columns[found[0]] if found else None


def _is_title(cell: str, pattern: re.Pattern[str] = _TITLE) -> bool:
    return bool(pattern.fullmatch(re.sub(r"[\W_]", "", cell.lower())))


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
