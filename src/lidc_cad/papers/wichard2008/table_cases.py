"""A tournament's cases, from a user's table."""

from lidc_cad.core.records import Exclusion
from lidc_cad.datasets.clinical.ids import TITLED_AS_ID, is_id
from lidc_cad.datasets.clinical.patients import Patients, find_patients
from lidc_cad.datasets.clinical.table import check_no_codes, read_clinical_table
from lidc_cad.errors import InputError
from lidc_cad.io.user_tables import plain
from lidc_cad.papers.wichard2008.protocol import BinaryCases, Entry
from lidc_cad.papers.wichard2008.screening import suspicious, unusable
from lidc_cad.runtime.messages import log
from lidc_cad.settings.tournament import TableTournament

MAX_ENCODED_COLUMNS = 1000


def table_entry(chosen: TableTournament) -> Entry:
    cases, patients, left_out = read_cases(chosen)
    kinds = [
        name + " (categories)" * (at in cases.categorical)
        for at, name in enumerate(cases.values.columns[:30])
    ]
    names = ", ".join(kinds + ["..."] * (cases.values.shape[1] > 30))
    about = f"The class is the column {plain(chosen.target)}. Features: {names}. "
    about += patients.described()
    return Entry(cases, about, left_out, chosen.own_files)


def read_cases(chosen: TableTournament) -> tuple[BinaryCases, Patients, list[Exclusion]]:
    """Read the table, and leave out the columns that must not be features.

    One that the user named is used all the same, with a warning.
    """
    values, positive, classes, text, patient, left_out = read_clinical_table(chosen)
    kept = []
    for name, column in values.items():
        fault = unusable(column)
        doubt = fault or suspicious(column, positive) or (TITLED_AS_ID if is_id(name) else None)
        if chosen.features and fault:
            raise InputError(f"{chosen.table}: {name} cannot be a feature, as {fault}.")
        if chosen.features and doubt:
            log.warning("WARNING: %s is used as you asked, but %s", name, doubt)
        if chosen.features or not doubt:
            kept.append(name)
        else:
            left_out.append(Exclusion(f"column {name}", doubt))
    path, features = chosen.own_files["table"], values[kept]
    patients = find_patients(path, text, features, patient, named=kept if chosen.features else ())
    if chosen.missing is None:
        check_no_codes(path, features)
    for item, reason in left_out:
        if item.startswith("column"):
            log.warning("WARNING: %s is left out: %s", item, reason)
    if rows := sum(item.startswith("row") for item, _ in left_out):
        log.warning("WARNING: rows left out for lack of a target or patient: %d", rows)
    if not kept:
        raise InputError(
            f"{chosen.table} has no column left to use as a feature. Name the features."
        )

    cases = BinaryCases(features, positive, classes, patients.names)
    if len(kept) + cases.values.iloc[:, cases.categorical].nunique().sum() > MAX_ENCODED_COLUMNS:
        raise InputError(
            f"{chosen.table} is past the limit of {MAX_ENCODED_COLUMNS:,} features and categories."
        )
    return cases, patients, left_out
