"""Telling when two cells of a sheet say the same thing."""

import re
from collections.abc import Iterable
from unicodedata import normalize

BLANKS = ("", "na", "n/a", "n.a.", "#n/a", "nan", "null", "?", "-")  # as `same_form` has them


def same_form(text: str) -> str:
    """Spell an id or a rating one way, whatever its letter case, spaces and padding zeros.

    >>> [same_form(text) for text in ("4 A", "007", "7,0", "2.50", "P-01", "1e3")]
    ['4a', '7', '7', '2.5', 'p-01', '1e3']
    """
    text = "".join(normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-").split())
    if number := re.fullmatch(r"(-?)0*([0-9]+)(?:[.,]([0-9]*?)0*)?", text):
        sign, whole, decimals = number.groups()
        return sign + whole + (f".{decimals}" if decimals else "")
    return text


def in_order(names: Iterable[str]) -> list[str]:
    """Sort the different names as people would.

    >>> in_order(["R10", "R2", "bo", "Ann", "R2"])
    ['Ann', 'bo', 'R2', 'R10']
    """
    return sorted(
        set(names),
        key=lambda name: (re.sub(r"[0-9]+", lambda n: n[0].zfill(20), name.casefold()), name),
    )


def uid_in(name: str) -> str:
    """Return the DICOM UID in a file's name, as LUNA16 has it, if there is one."""
    return next(reversed(re.findall(r"(?:[0-9]+\.){6,}[0-9]+", name)), "")
