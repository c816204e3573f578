"""Reading a column of a user's table as numbers, or as categories."""

import re
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.io.user_tables import number

FEW_VALUES = 12  # a column with no more numbers is taken as categories if it holds much text

_MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "?", "-", "--", ".", "missing"}
_POINT, _COMMA = (rf"[-+]?\d*\{mark}\d+" for mark in ".,")
_THOUSANDS = r"[1-9]\d{0,2}[.,]\d{3}"
_WITH_UNIT = re.compile(r"([-+]?[\d.,]+) ?(%|°?[^\W\d][^\s]*)")
_CODE = re.compile(r"-1|-?(9+8?|88+)(\.9+)?")
_LIST = r"[^\s,]*\d[^\s,]*(, ?[^\s,]+)+|n/a(, ?[^\s,]+)+"  # one value for each lesion, say
_FEW_STRAYS = 0.02  # of the cells


def cleaned(cells: pd.Series) -> pd.Series:
    """Drop letter case, make missing cells None, and spell 1.0 as 1."""
    spellings = {
        cell: re.sub(
            r"^(\d+)[.,]0{1,2}$",
            r"\1",
            normalize("NFKC", cell).casefold().replace("\N{MINUS SIGN}", "-"),
        )
        for cell in cells.unique()
    }
    missing = _MISSING - ({"-"} if "+" in spellings else set())
    return cells.map(
        {cell: None if text in missing else text for cell, text in spellings.items()}
    ).astype(object)


def typed(path: Path, text: pd.DataFrame) -> pd.DataFrame:
    """Return floats where a `cleaned` column holds nothing but numbers, and its text otherwise."""
    columns = {name: _without_unit(cells) for name, cells in text.items()}
    cells = pd.Series(
        [cell for column in columns.values() for cell in column.dropna().unique()], dtype=object
    )
    commas = cells[cells.str.fullmatch(_COMMA)]
    decimal = "." if commas.empty or cells.str.fullmatch(_POINT).any() else ","
    if decimal == "," and commas.str.fullmatch(_THOUSANDS).all():
        raise _ambiguous(path, commas.iloc[0])
    return pd.DataFrame(
        {name: _typed(path, each, decimal) for name, each in columns.items()}, text.index
    )


def as_numbers(cells: pd.Series, allow_text: bool = False) -> pd.Series:
    """Return a `cleaned` column's numbers, with either decimal mark and without a unit.

    Text becomes NaN. Unless `allow_text`, any text makes the whole column NaN.
    """
    cells = _without_unit(cells)
    distinct = cells.dropna().unique()
    values = pd.Series([number(str(cell).replace(",", ".")) for cell in distinct], distinct, float)
    return cells.map(values if allow_text or values.notna().all() else {}).astype(float)


def missing_codes(values: pd.Series) -> list[float]:
    """Find the numbers such as -999 that seem not to belong with the rest of a column.

    >>> missing_codes(pd.Series([61, 75, 48, 99, 999, -999]))
    [-999.0, 999.0]
    """
    counts = values.value_counts().sort_index()
    is_code = np.array([bool(_CODE.fullmatch(f"{value:.10g}")) for value in counts.index], bool)
    rest = counts.index[~is_code]
    if len(rest) < 2:
        return []

    def is_apart(code: float, count: int) -> bool:
        if code < 0 < rest[0] or (code < 0 == rest[0] and code < (-1 if count > 2 else -9)):
            return True
        return abs(code) > (2 if count > 2 else 5) * max(-rest[0], rest[-1], 1)

    return [float(code) for code, count in counts[is_code].items() if is_apart(code, count)]


def _without_unit(cells: pd.Series) -> pd.Series:
    found = {cell: _WITH_UNIT.fullmatch(cell) for cell in cells.dropna().unique()}
    if len({match and match[2] for match in found.values()}) != 1 or not all(found.values()):
        return cells
    return cells.map({cell: match and match[1] for cell, match in found.items()}).astype(object)


def _typed(path: Path, cells: pd.Series, decimal: str) -> pd.Series:
    known = cells.dropna()
    values = known.map(lambda cell: number(cell.replace(decimal, "."))).astype(float)
    stray, broken = known[~np.isfinite(values)], known[known.str.contains(decimal, regex=False)]
    if stray.empty:
        # 1.446 beside 950, and beside no other decimals, is more likely 1,446.
        is_apart = values[broken.index].max() < 100 <= values.drop(broken.index).median()
        if is_apart and broken.str.fullmatch(_THOUSANDS).all():
            raise _ambiguous(path, broken.iloc[0])
        return values.reindex(cells.index)
    is_list = (stray.str.fullmatch(_LIST) & ~stray.str.fullmatch(_COMMA)).sum() > len(stray) / 10
    is_stray = len(stray) <= max(_FEW_STRAYS * len(known), 1) < len(known) - len(stray)
    is_numbers = is_stray or (values.nunique() > FEW_VALUES and not is_list)
    if is_numbers or (known.nunique() > FEW_VALUES and stray.str.fullmatch(_COMMA).all()):
        raise InputError(
            f"{path}, row {stray.index[0]}: {cells.name} is {stray.iloc[0]!r}, in a column of "
            f"numbers with decimal {'commas' if decimal == ',' else 'points'}. "
            "Correct or empty it, or ignore the column."
        )
    return cells


def _ambiguous(path: Path, cell: str) -> InputError:
    return InputError(
        f"{path}: {cell!r} could have decimals or thousands. "
        "Save the table with decimal points, and without thousands separators."
    )
