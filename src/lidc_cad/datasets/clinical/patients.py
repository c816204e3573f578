"""Which rows of a user's table are one patient's, and so must stay on one side of a split."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lidc_cad.datasets.clinical.cells import FEW_VALUES
from lidc_cad.datasets.clinical.copies import equal_rows, measurement_bits, partly_equal_rows
from lidc_cad.datasets.clinical.ids import is_id, is_patient_title, might_be_id
from lidc_cad.errors import InputError

NONE = "none"  # as `patient`: no column says who a row is
_MOST_BLANK = 0.1  # of a patient column
_ASK = "Name the column of patients with --patient (`patient` in a config), or give none."


class Patients(NamedTuple):
    names: np.ndarray  # each row's patient
    columns: list[str]  # the ids that some rows share
    copies: int  # rows joined to another by their values alone

    def described(self) -> str:
        count, by = len(set(self.names)), " or ".join(self.columns)
        joined = [f"share their {by}"] * bool(by) + ["repeat the same measurements"] * bool(
            self.copies
        )
        if not joined:
            return "No id repeats, so each row is a patient; if not, name the `patient` column."
        return f"Rows that {', or '.join(joined)} stay on one side, which makes {count:,} patients."


def id_columns(text: pd.DataFrame, patient: str | None) -> list[str]:
    """Return the columns by which rows are joined, those that name the patient first."""
    if patient == NONE:
        return []
    filled = [str(name) for name in text if text[name].count()]
    found_by_title = list(filter(is_patient_title, filled))
    if patient:
        return list(dict.fromkeys([patient, *found_by_title]))
    # Beside the patient's own id, one with few values numbers lesions, readers or sites.
    others = (
        n for n in filled if is_id(n) and (not found_by_title or text[n].nunique() > FEW_VALUES)
    )
    return list(dict.fromkeys([*found_by_title, *others]))


def nameless_rows(path: Path, text: pd.DataFrame, patient: str | None) -> pd.Series:
    """Mark the rows whose patient is unknown. Many of them are a reason to stop."""
    ids = id_columns(text, patient)
    needed = ids[:1] if patient else [name for name in ids if is_patient_title(name)]
    if ids and not needed:  # any one id will do
        needed = [max(ids, key=lambda name: text[name].count())]
    for name in needed:
        if (blank := text[name].isna()).mean() > _MOST_BLANK:
            raise InputError(
                f"{path}: {name} is empty in {blank.sum():,} rows, from row {blank.idxmax()}, as "
                f"merged cells are. Fill it in for every row. Or else: {_ASK}"
            )
    return text[needed].isna().any(axis=1)


def find_patients(
    path: Path,
    text: pd.DataFrame,
    features: pd.DataFrame,
    patient: str | None,
    named: Collection[str],
) -> Patients:
    """Join the rows that share an id, or that repeat the same measurements.

    `text` has every `cleaned` column but the target. `patient` is the user's setting, and the
    columns that they `named` as features are no ids. Raises `InputError` where only they can know.
    """
    ids = {name: _spelt_alike(text[name]) for name in id_columns(text, patient)}
    shared = {name: cells for name, cells in ids.items() if not cells.dropna().is_unique}
    by_id = _joined(list(shared.values()), len(text))
    bits = measurement_bits(features)
    links = [*shared.values(), equal_rows(features, bits, is_strict=bool(shared))]
    group = _joined([*links, *partly_equal_rows(features, bits)], len(text))
    if not patient:
        _check_not_too_wide(path, list(shared), by_id, group)
        if not any(map(is_patient_title, shared)):
            _check_no_other_id(path, text.drop(columns=[*shared, *named]), by_id)
    elif _is_too_wide(group):  # the values that repeat are a scanner's, say, and no patient's
        group = _joined(links, len(text))

    own = next(iter(ids.values()), pd.Series(index=text.index, dtype=object))
    names = (
        own.fillna("row " + text.index.to_series().astype(str)).groupby(group).transform("first")
    )
    return Patients(names.to_numpy(str), list(shared), int(by_id.max() - group.max()))


def _spelt_alike(cells: pd.Series) -> pd.Series:
    """Drop leading zeros, so that 0007 is 7, and p007 is p7."""
    return cells.str.replace(r"(?<![\d.])0+(?=\d)", "", regex=True)


def _joined(keys: list[pd.Series], rows: int) -> np.ndarray:
    """Number the groups of rows that are linked by any key. A missing key links nothing."""
    row = pd.Series(np.arange(rows))
    firsts = [row.groupby(key.to_numpy()).transform("first").fillna(row) for key in keys]
    ends = np.tile(row, len(keys) + 1), np.concatenate([row, *firsts]).astype(int)
    return connected_components(coo_array((np.ones(len(ends[0])), ends)), directed=False)[1]


def _is_too_wide(group: np.ndarray) -> bool:
    return bool(np.bincount(group).max() > max(len(group) / 10, 5))


def _check_not_too_wide(
    path: Path, columns: list[str], by_id: np.ndarray, group: np.ndarray
) -> None:
    """Stop and ask if too many rows would count as one patient.

    An id of sites or scanners would leave too few groups to split, as would their settings.
    """
    of_ids, of_all = np.bincount(by_id).max(), np.bincount(group).max()
    is_doubtful = of_all > of_ids or not all(map(is_patient_title, columns))
    if is_doubtful and _is_too_wide(group):
        links = " or ".join(columns + ["the same measurements"] * bool(of_all > of_ids))
        raise InputError(
            f"{path}: {of_all:,} of the {len(group):,} rows are linked by {links}, which is too "
            f"many for one patient. {_ASK}"
        )


def _check_no_other_id(path: Path, text: pd.DataFrame, group: np.ndarray) -> None:
    groups = pd.Series(group, text.index)
    for name, cells in text.items():
        known = cells.dropna()
        # Merged cells leave a value in the first row of each block only.
        is_merged = cells.notna().iloc[0] and known.is_unique and cells.isna().mean() > _MOST_BLANK
        if is_merged and might_be_id(cells.ffill()):
            fault = "is filled in as merged cells are"
        elif (
            not known.is_unique and might_be_id(cells) and groups.groupby(cells).nunique().max() > 1
        ):
            fault = f"repeats values such as {known[known.duplicated()].iloc[0]!r}"
        else:
            continue
        raise InputError(f"{path}: {name} {fault}, and might say who the patient is. {_ASK}")
