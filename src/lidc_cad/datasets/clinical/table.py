"""Any table with a row for each case: its outcome, and its other columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.records import Exclusion
from lidc_cad.datasets.clinical.cells import cleaned, missing_codes, typed
from lidc_cad.datasets.clinical.ids import TITLED_AS_ID, holds_dates, is_id, is_patient_title
from lidc_cad.datasets.clinical.outcomes import two_classes
from lidc_cad.datasets.clinical.patients import NONE, nameless_rows
from lidc_cad.errors import InputError
from lidc_cad.io.user_tables import plain, read_user_table, title_in
from lidc_cad.settings.base import choices
from lidc_cad.settings.tournament import TableTournament

MAX_ROWS, MAX_COLUMNS = 20_000, 1000


class ClinicalTable(NamedTuple):
    values: pd.DataFrame  # numbers, or text for categories; NaN where missing; by row number
    positive: np.ndarray
    classes: tuple[str, str]  # the negative and the positive
    text: pd.DataFrame  # every column but the target, `cleaned`
    patient: str | None  # the setting, spelt as its column is
    left_out: list[Exclusion]


def read_clinical_table(settings: TableTournament) -> ClinicalTable:
    """Read the columns that `features` names or, if it names none, all that may be features."""
    path = settings.own_files["table"]
    text = read_user_table(path, [plain(settings.target)])

    def column(name: str) -> str:
        if (title := title_in(name, text.columns)) not in text:
            raise InputError(
                f"{path} has no column titled {title}. {choices(title, text.columns[:50])}"
            )
        return title

    target = column(settings.target)
    named, ignored = (
        list(map(column, each)) for each in (settings.features or (), settings.ignore)
    )
    patient = settings.patient and (
        NONE if plain(settings.patient) == NONE else column(settings.patient)
    )
    for name in ({target} & {*named, *ignored, patient}) | ({patient} & set(named)):
        raise InputError(f"{path}: {name} can be only one of target, patient and feature.")
    wanted = [n for n in dict.fromkeys(named or text) if n not in (target, patient, *ignored)]
    wanted = wanted if named else [name for name in wanted if not is_patient_title(name)]
    if len(text) > MAX_ROWS or len(wanted) > MAX_COLUMNS:
        raise InputError(
            f"{path} is past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} features. "
            "Of a wider table, name the features to use."
        )

    text = pd.DataFrame({name: cleaned(cells) for name, cells in text.items()})
    text, left_out = _without(text, text[target].isna(), f"its cell for {target} is empty")
    classes = two_classes(path, text[target], settings.positive, len(left_out))
    nameless = nameless_rows(path, text.drop(columns=target), patient)
    text, unknown = _without(text, nameless, "its patient's id is empty")
    left_out += unknown

    if not named:
        faults = {name: _no_feature(text[name]) for name in wanted}
        left_out += (Exclusion(f"column {name}", fault) for name, fault in faults.items() if fault)
        wanted = [name for name in wanted if not faults[name]]
    values = typed(path, text[wanted])
    left_out += _blank_codes(values, settings.missing or ())
    positive = (text[target] == classes[1]).to_numpy()
    return ClinicalTable(values, positive, classes, text.drop(columns=target), patient, left_out)


def check_no_codes(path: Path, values: pd.DataFrame) -> None:
    """Ask about a number such as -999, which is as wrong to keep as a real 99 is to drop."""
    found = {name: missing_codes(column) for name, column in values.select_dtypes(float).items()}
    spelt = {name: [f"{code:.10g}" for code in codes] for name, codes in found.items() if codes}
    if spelt:
        held = "; ".join(f"{name} holds {' and '.join(codes)}" for name, codes in spelt.items())
        every = " ".join(dict.fromkeys(code for codes in spelt.values() for code in codes))
        raise InputError(
            f"{path}: {held}, far from the other values. List those that mean missing, as in "
            f"--missing {every}, or give --missing alone if all are real. In a config, `missing` "
            "is a list of such codes, or []."
        )


def _no_feature(cells: pd.Series) -> str | None:
    if is_id(str(cells.name)):
        return TITLED_AS_ID
    return "it holds dates" if holds_dates(cells) else None


def _without(
    text: pd.DataFrame, rows: pd.Series, reason: str
) -> tuple[pd.DataFrame, list[Exclusion]]:
    return text[~rows], [Exclusion(f"row {row}", reason) for row in text.index[rows]]


def _blank_codes(values: pd.DataFrame, codes: Sequence[float]) -> list[Exclusion]:
    """Make the user's codes missing, in place, and list them."""
    blanked = []
    for name, column in values.select_dtypes(float).items():
        values[name] = column.mask(column.isin(codes))
        for code, count in column[column.isin(codes)].value_counts().items():
            reason = f"`missing` makes it a code for missing, in {count:,} of the cells"
            blanked.append(Exclusion(f"column {name}'s value {code:.10g}", reason))
    return blanked
