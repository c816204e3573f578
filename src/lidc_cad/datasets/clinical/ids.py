"""Telling from a column's title and spelling whether it holds ids or dates."""

import re

import numpy as np
import pandas as pd

from lidc_cad.datasets.clinical.cells import FEW_VALUES, as_numbers

TITLED_AS_ID = "its title is that of an id"

_NUMBER = "(id|no|nr|num|number|code|name|key)"
_PATIENT = re.compile(
    rf"(patient|subject|participant|person)s?_?{_NUMBER}?|(pat|pt|subj|nhs)_?{_NUMBER}"
    rf"|(.*_)?(mrn|pid|(patient|subject)_?u?id|id_?patient)(_.*)?|medical_record_{_NUMBER}"
)
_ID = re.compile(
    r"(.*_)?(id|uid|uuid|identifier)(_.*)?|name|index|accession(_.*)?|(lesion|visit|exam|scan)id"
    r"|(case|study|record|row|sample|hosp|hospital)_?(id|no|nr|num|number)"
    r"|(study|series)instanceuid"
)
_LIKE_AN_ID = re.compile(
    rf"(.*_)?{_NUMBER}|.*id|case|record|ref|subj|pat|pt|donor|pseudonym|initials|surname|dob"
    r"|date_of_birth|birth_?date"
)
_DATE_TITLE = re.compile(r"(.*_)?(date|datum|fecha|dob|born|dt|day|timestamp)(_.*)?|.*(date|datum)")
_DATE = (
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ t].*)?|(\d{1,2}[- ])?[^\W\d]{3,9}\.?[- ](\d{1,2},? )?\d{4}"
)
_SERIAL_DATES = (32874, 51136)  # 1990 to 2040, as spreadsheets count days


def is_id(title: str) -> bool:
    return bool(_ID.fullmatch(title) or is_patient_title(title))


def is_patient_title(title: str) -> bool:
    return bool(_PATIENT.fullmatch(title))


def holds_dates(cells: pd.Series) -> bool:
    """Whether a `cleaned` column has dates: as text, as a count of days, or like 20190702."""
    numbers = as_numbers(cells).dropna()
    if numbers.empty:
        return bool(cells.count() and cells.dropna().str.fullmatch(_DATE).mean() > 0.5)
    if _DATE_TITLE.fullmatch(str(cells.name)):
        return bool(numbers.median() > 5000)
    is_compact = cells.dropna().str.fullmatch(r"(19|20)\d\d(0\d|1[012])[0-3]\d").all()
    return bool(is_compact or numbers.between(*_SERIAL_DATES).mean() > 0.9)


def might_be_id(cells: pd.Series) -> bool:
    """Whether a `cleaned` column whose values repeat is laid out as ids are, whatever its title.

    Only its own values count, and it is only ever a reason to ask.
    """
    counts, title = cells.value_counts(), str(cells.name)
    if len(counts) <= FEW_VALUES or counts.iloc[0] > counts.sum() / 5:  # categories
        return False
    if _LIKE_AN_ID.fullmatch(title):
        return True
    if len(counts) < 20:  # too few patients for a tournament
        return False
    numbers = as_numbers(cells).dropna()
    if (numbers.empty or _DATE_TITLE.fullmatch(title)) and holds_dates(cells):
        return False
    if numbers.empty:
        return bool(as_numbers(cells, allow_text=True).count() < counts.sum() / 2)
    if (numbers % 1 != 0).any() or not 0 <= numbers.min() <= numbers.max() < np.inf:
        return False
    is_in_blocks = (numbers.diff() != 0).sum() == len(counts)
    is_padded = cells.dropna().str.match(r"0\d").any()
    return bool(is_in_blocks or is_padded or counts.nunique() == 1 or _are_labels(numbers))


def _are_labels(numbers: pd.Series) -> bool:
    """Whether whole numbers count from a round start, or are too long or sparse to measure."""
    values = np.unique(numbers)
    if values[-1] > 2**53:
        return True
    unit = np.gcd.reduce(np.diff(values).astype(np.int64))  # measurements may be rounded to it
    is_round = bool(re.fullmatch(r"[01]|\d0+[01]", f"{values[0]:.0f}"))
    is_counter = is_round and unit == 1 and len(values) > max(0.9 * np.ptp(values), 30)
    are_apart = (
        np.median(np.diff(values)) > 2 * unit and numbers.duplicated(keep=False).mean() > 0.7
    )
    return bool(is_counter or are_apart or values[0] / unit >= 10**4)
