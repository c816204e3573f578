"""A user's table: the rows of a sheet under a row of titles, and the numbers in them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.io.sheets import read_sheets

ROOM = 10  # times the limits of other sheets: 80 MB and 20 million cells


def plain(title: str) -> str:
    """Spell a title in lower case, with `_` between its words."""
    return re.sub(r"[\W_]+", "_", title.lower().replace("+", " plus ")).strip("_")


def title_in(name: str, titles: Collection[str]) -> str:
    """Spell a user's name for a column as `read_user_table` has spelt its title."""
    return _with_symbols(name) if _with_symbols(name) in titles else plain(name)


def _with_symbols(title: str) -> str:
    """Spell a title `plain`, but with its symbols as words.

    >>> _with_symbols("%fPSA")
    'percent_fpsa'
    """
    return plain(
        re.sub(
            r"[^\w\s+.,()\[\]-]",
            lambda symbol: f" {unicodedata.name(symbol[0], '').removesuffix(' SIGN')} ",
            title,
        )
    )


def read_user_table(path: Path, keys: Collection[str]) -> pd.DataFrame:
    """Return the text under the first row that has one of the `keys` as a title.

    Titles are made `plain`. Those that then differ only in symbols, as fPSA and %fPSA do, keep
    them as words. The index holds the sheet's row numbers.
    """
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    for rows in (sheets := read_sheets(path, ROOM)):
        for position, (_, cells) in enumerate(rows[:50]):
            titles = list(map(plain, cells))
            if set(titles).isdisjoint(keys):
                continue
            uses = Counter(filter(None, titles))
            titles = [
                _with_symbols(c) if uses[t] > 1 else t for c, t in zip(cells, titles, strict=True)
            ]
            body = dict(rows[position + 1 :])
            for number, cells in body.items():
                if any(cells[len(titles) :]):
                    raise InputError(f"{path}, row {number}: there are more values than titles.")
                cells[:] = (cells + [""] * (len(titles) - len(cells)))[: len(titles)]
            table = pd.DataFrame(list(body.values()), list(body), titles, dtype=object)
            table = table.drop(columns=["", "unnamed_0"], errors="ignore")
            for title in table.columns[table.columns.duplicated()]:
                raise InputError(
                    f"{path} needs columns with different titles, but {title} repeats."
                )
            return table
    cells = sorted({plain(cell) for rows in sheets for _, cells in rows[:5] for cell in cells})
    close = "".join(f" Did you mean {c}?" for c in get_close_matches(next(iter(keys)), cells, n=1))
    raise InputError(f"{path} has no column titled {' or '.join(keys)}.{close}")


def numbers(path: Path, text: pd.DataFrame) -> pd.DataFrame:
    """Read every cell as a finite number, with a decimal point or a decimal comma throughout."""
    cells = text.to_numpy().ravel().tolist()
    # Beside any decimal point, a comma would separate thousands, and is refused.
    if not any("." in cell for cell in cells):
        cells = [cell.replace(",", ".") for cell in cells]
    values = np.reshape(list(map(number, cells)), text.shape)
    for row, column in np.argwhere(~np.isfinite(values)):
        place = f"{path}, row {text.index[row]}"
        raise InputError(
            f"{place}: {text.columns[column]} is {text.iat[row, column]!r}, not a number."
        )
    return pd.DataFrame(values, text.index, text.columns)


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
