"""What a sheet adds to choosing a cohort: its patients' ids, and the rows that it left out."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from lidc_cad.core.records import Exclusion
from lidc_cad.core.spelling import same_form, uid_in
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.errors import InputError
from lidc_cad.io.tables import read_csv
from lidc_cad.nodules.cohort import Cohort


def listed_scans(
    dataset: StoredSheet, file: Path | None, ids: Iterable[str] | None, setting: str
) -> tuple[pd.Series, list[Exclusion]]:
    """Mark the scans of the patients or series in a file or, without one, in a list."""
    known, patients = set(dataset.about["patients"]), dataset.scans["patient_id"]
    by_form = {same_form(patient): patient for patient in known}
    typed = _read_ids(file, dataset.sheet.columns.patient) if file else ids or ()
    listed = {each if each in known else by_form.get(same_form(each), each) for each in typed}
    scans = dataset.scans.assign(named_for=dataset.scans["image"].map(uid_in))
    is_series = scans[["series_uid", "named_for"]].isin(listed - known)
    listed -= {*scans["series_uid"], *scans["named_for"]} - known
    if unknown := sorted(listed - known):
        raise InputError(
            f"{file or setting}: no such patient: {', '.join(map(repr, unknown[:5]))}."
        )
    reason = "listed patient who has no usable row"
    absent = sorted(listed - set(patients))
    return patients.isin(listed) | is_series.any(axis=1), [
        Exclusion(patient, reason) for patient in absent
    ]


def with_unusable_rows(dataset: StoredSheet, cohort: Cohort) -> Cohort:
    """Start a cohort's flow and exclusions at the sheet, before any row was left out."""
    left_out = list(map(Exclusion._make, read_csv(dataset.folder / "exclusions.csv").to_numpy()))
    whole = cohort.flow.head(1).assign(
        patients=len(dataset.about["patients"]),
        annotations=len(dataset.annotations) + len(left_out),
    )
    usable = cohort.flow.replace({"step": {"read": "a row that cannot be used"}})
    flow = pd.concat([whole, usable], ignore_index=True)
    return cohort._replace(flow=flow, exclusions=left_out + cohort.exclusions)


def _read_ids(file: Path, title: str | None) -> list[str]:
    """Read the column titled as the sheet's own, or a bare list."""
    from lidc_cad.io.sheets import read_sheets  # slow to import
    from lidc_cad.io.user_tables import plain, read_user_table

    titles = [
        *map(plain, filter(None, [title])),
        "patient",
        "patient_id",
        "series_uid",
        "seriesuid",
    ]
    rows = [cells for sheet in read_sheets(file) for _, cells in sheet]
    if all(len(cells) == 1 and plain(cells[0]) not in titles for cells in rows):
        return [cells[0] for cells in rows]
    table = read_user_table(file, titles)
    return list(filter(None, table[next(each for each in titles if each in table)]))
