"""Spreadsheets and delimited text, as rows of strings."""

import csv
import io
import re
from pathlib import Path

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from lidc_cad.errors import InputError

MAX_SHEET_BYTES = 8 * 2**20  # TCIA's diagnosis sheet has 45 kB
_WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".ods")

Rows = list[tuple[int, list[str]]]


def read_sheets(path: Path) -> list[Rows]:
    """Give each sheet's rows that are not empty, with their numbers and their cells stripped."""
    try:
        if path.stat().st_size > MAX_SHEET_BYTES:
            raise InputError(f"{path} is larger than the limit of 8 MB for a sheet.")
        grids = _workbook(path) if path.suffix.lower() in _WORKBOOKS else [_delimited(path)]
    except (OSError, CalamineError, csv.Error) as error:
        raise InputError(f"{path} cannot be read as a sheet ({error}).") from error
    stripped = ([[_cell(value) for value in row] for row in grid] for grid in grids)
    return [[(n, row) for n, row in enumerate(grid, start=1) if any(row)] for grid in stripped]


def patient_id(text: str) -> str:
    """Spell a LIDC patient id as TCIA does. Any other text is returned as it is.

    >>> [patient_id(text) for text in ("lidc-idri-0068", "68", "ward 7")]
    ['LIDC-IDRI-0068', 'LIDC-IDRI-0068', 'ward 7']
    """
    pattern = r"(?:LIDC[\W_]?(?:IDRI[\W_]?)?)?0*([0-9]{1,4})(?:[.,]0+)?"
    match = re.fullmatch(pattern, text.strip(), re.IGNORECASE)
    return f"LIDC-IDRI-{int(match[1]):04}" if match else text.strip()


def _workbook(path: Path) -> list[list[list]]:
    with CalamineWorkbook.from_path(path) as book:
        sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
        return [sheet.to_python(skip_empty_area=False) for sheet in sheets]


def _delimited(path: Path) -> list[list]:
    decoded = charset_normalizer.from_path(path).best()
    if decoded is None:
        raise InputError(f"{path} is not text. Save it as .csv, .xls or .xlsx.")
    text = str(decoded)
    # The separator is the one that splits most rows; csv.Sniffer is misled by a title.
    readings = (list(csv.reader(io.StringIO(text, newline=""), delimiter=mark)) for mark in ",;\t|")
    return max(readings, key=lambda rows: sum(len(row) - 1 for row in rows if row))


def _cell(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if whole else str(value).strip()
