"""Testing nodules against a user's conditions on their columns."""

import re

import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.settings.selection import Range, Selection

SCAN_COLUMNS = [
    "manufacturer",
    "release",
    "contrast",
    "slice_thickness",
    "slice_spacing",
    "pixel_spacing",
]


def with_scans(nodules: pd.DataFrame, scans: pd.DataFrame) -> pd.DataFrame:
    columns = [name for name in (*SCAN_COLUMNS, "person") if name in scans]
    return nodules.join(scans.set_index("series_uid")[columns], on="series_uid")


def person_of(table: pd.DataFrame) -> pd.Series:
    """Return what must stay on one side of a split: the patient, or several ids that may be one."""
    return table["person" if "person" in table else "patient_id"]


def meets(nodules: pd.DataFrame, selection: Selection, column: str) -> pd.Series:
    """Mark the nodules that meet the condition on one column. An unknown value meets none."""
    if column not in nodules:
        raise InputError(f"the data set has no column {column} to filter or hold out by.")
    values, wanted = nodules[column], getattr(selection, column)
    if isinstance(wanted, Range):
        low = -float("inf") if wanted.min is None else wanted.min
        return values.between(low, float("inf") if wanted.max is None else wanted.max)
    if column != "manufacturer":
        return values == wanted
    known = sorted(filter(None, values.dropna().unique()))
    for name in wanted:
        if maker(name) not in map(maker, known):
            raise InputError(f"no manufacturer is {name!r}. Choose from: {', '.join(known)}.")
    return values.fillna("").map(maker).isin(set(map(maker, wanted)))


def maker(manufacturer: str) -> str:
    """Return one name to all of a company's spellings.

    >>> [maker(name) for name in ("GE MEDICAL SYSTEMS", "ge", "Siemens Healthineers")]
    ['GE', 'GE', 'Siemens']
    """
    word = next(iter(re.findall(r"[^\W_]+", manufacturer)), "")
    return word.upper() if len(word) < 4 else word.capitalize()
