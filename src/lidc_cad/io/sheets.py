"""Spreadsheets and delimited text, as rows of strings."""

import csv
import gzip
import io
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from lidc_cad.errors import InputError

# TCIA's diagnosis sheet has 45 kB and 2,212 cells.
MAX_SHEET_BYTES = 8 * 2**20
MAX_UNZIPPED_BYTES = 64 * 2**20
MAX_TEXT_BYTES = 256 * 2**20
MAX_CELLS = 2_000_000

Rows = list[tuple[int, list[str]]]
_Grid = Iterable[Iterable[object]]


def read_sheets(path: Path, room: int = 1) -> list[Rows]:
    """Return each sheet's rows that are not empty, with their numbers and their cells stripped.

    `room` multiplies the limits on bytes and cells.
    """
    reader = {".xls": _xls, ".xlsx": _xlsx}.get(path.suffix.lower(), _delimited)
    sheets: list[Rows] = []
    cells = 0
    try:
        if path.stat().st_size > room * MAX_SHEET_BYTES:
            raise ValueError(f"it is larger than the limit of {8 * room} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            for grid in reader(path):
                sheets.append([])
                for number, values in enumerate(grid, start=1):
                    row = list(map(_cell, values))
                    if (cells := cells + (len(row) or 1)) > room * MAX_CELLS:
                        raise ValueError(f"it is past the limit of {room * MAX_CELLS:,} cells")
                    if any(row):
                        sheets[-1].append((number, row))
    except Exception as error:  # the libraries raise a dozen unrelated types on damaged files
        raise InputError(
            f"{path} cannot be read as a sheet ({error}). Save it as .csv, .xls or .xlsx."
        ) from error
    return sheets


def _xls(path: Path) -> Iterator[_Grid]:
    import xlrd

    def value(cell: xlrd.sheet.Cell) -> object:
        is_date = cell.ctype == xlrd.XL_CELL_DATE  # which is stored as a count of days
        return xlrd.xldate_as_datetime(cell.value, book.datemode) if is_date else cell.value

    with xlrd.open_workbook(path, logfile=io.StringIO(), ragged_rows=True) as book:
        for sheet in book.sheets():
            yield (map(value, row) for row in sheet.get_rows())


def _xlsx(path: Path) -> Iterator[_Grid]:
    import openpyxl

    with zipfile.ZipFile(path) as zipped:
        if sum(entry.file_size for entry in zipped.infolist()) > MAX_UNZIPPED_BYTES:
            raise ValueError("it unpacks to more than the limit of 64 MB")
    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record them wrongly
            yield sheet.iter_rows(values_only=True)


def _delimited(path: Path) -> Iterator[_Grid]:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        content = file.read(MAX_TEXT_BYTES + 1)
    if len(content) > MAX_TEXT_BYTES:
        raise ValueError("it unpacks to more than the limit of 256 MB")
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup
    if text is None or "\0" in text:
        raise ValueError("it is not text")

    lines = io.StringIO(text, newline="").readlines()

    # csv.Sniffer is misled by a title, and a count of cells by decimal commas. So take the
    # separator that splits most rows into equally many cells; of equals, the comma comes last.
    def evenness(separator: str) -> int:
        rows = (row for row, _ in islice(_records(lines, separator), 200))
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    separator = max(";\t|,", key=evenness)
    yield (_one_row(row, span, lines, separator) for row, span in _records(lines, separator))


def _records(lines: list[str], separator: str) -> Iterator[tuple[list[str], range]]:
    """Yield each row and its lines. A quotation mark that nothing closes is part of its cell."""
    done = 0
    while done < len(lines):
        start, rest = done, map(lines.__getitem__, range(done, len(lines)))
        try:
            for row in (reader := csv.reader(rest, delimiter=separator, strict=True)):
                yield row, range(done, done := start + reader.line_num)
        except csv.Error:
            quote = None if lines[done].count('"') % 2 else '"'
            row = next(csv.reader([lines[done]], delimiter=separator, quotechar=quote))
            yield row, range(done, done := done + 1)


def _one_row(row: list[str], span: range, lines: list[str], separator: str) -> list[str]:
    """Refuse a quoted cell whose lines could each be a whole row."""
    if (
        len(span) > 1
        and len(row) > 1
        and all(lines[at].count(separator) >= len(row) - 1 for at in span)
    ):
        raise ValueError(
            f"quotation marks join lines {span[0] + 1} to {span[-1] + 1}, which look like rows of "
            "their own; remove the marks"
        )
    return row


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}"
    return "" if value is None else str(value).strip()
