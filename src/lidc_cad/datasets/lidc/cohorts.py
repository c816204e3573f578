"""An experiment's cohort, by LIDC's releases and patient ids."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Exclusion
from lidc_cad.datasets.lidc.pylidc_db import lidc_scans
from lidc_cad.errors import InputError
from lidc_cad.nodules.cohort import NO_PIXELS, Cohort, select_cohort
from lidc_cad.runtime.messages import log
from lidc_cad.settings.cohort import CohortSettings


def measured_in(annotations: pd.DataFrame, features: list[pd.DataFrame]) -> pd.Series:
    """Give the ids of the annotations that every table covers. Each starts with a column of ids."""
    for table in features:
        annotations = annotations[annotations[table.columns[0]].isin(table.iloc[:, 0])]
    return annotations["annotation_id"]


def cohort_of(dataset: Dataset, chosen: CohortSettings, measured: pd.Series) -> Cohort:
    """Choose and label the nodules. `measured` holds the ids of the annotations with features.

    The nodules get a column `scored`, which is false for those that are only learnt from.
    """
    scans = dataset.scans

    def select(wanted: pd.Series) -> Cohort:
        return select_cohort(
            dataset,
            wanted_series=scans["series_uid"][wanted],
            measured=measured,
            held_out_patients=held_out,
            settings=chosen,
        )

    wanted, absent = _wanted_scans(chosen, scans)
    named, unseen = _listed(
        chosen.hold_out.patient_file, chosen.hold_out.patients, "hold_out", scans
    )
    held_out = scans["patient_id"][named]
    cohort = learnt = select(wanted)
    if chosen.hold_out.conditions and cohort.nodules["held_out"].nunique() == 1:
        amount = "every" if cohort.nodules["held_out"].all() else "no"
        raise InputError(
            f"hold_out ({chosen.hold_out}) picks {amount} nodule of the cohort. "
            "Change it, or widen the cohort, as with `cohort: all`."
        )
    if chosen.train_on_other_patients:
        learnt = select(wanted | ~scans["patient_id"].isin(scans["patient_id"][wanted]))
    marked = learnt.nodules.assign(
        scored=learnt.nodules["nodule_id"].isin(cohort.nodules["nodule_id"])
    )
    return Cohort(marked, learnt.annotations, cohort.flow, absent + unseen + cohort.exclusions)


def _wanted_scans(chosen: CohortSettings, scans: pd.DataFrame) -> tuple[pd.Series, list[Exclusion]]:
    if chosen.cohort == "all":
        return scans["series_uid"].notna(), []
    if chosen.cohort == "first_release":
        return scans["first_release"], []
    return _listed(chosen.patient_file, chosen.cohort, "cohort", scans)


def _listed(
    file: Path | None, ids: Iterable[str] | None, setting: str, scans: pd.DataFrame
) -> tuple[pd.Series, list[Exclusion]]:
    """Mark the scans of the patients in a file or, without one, in a list."""
    if not (file or ids):
        return scans["series_uid"].isna(), []
    # The readers of sheets are slow to import.
    from lidc_cad.datasets.lidc.patient_list import patient_id, read_patient_list

    listed = set(read_patient_list(file) if file else map(patient_id, ids or ()))
    patients = scans["patient_id"].map(patient_id)
    absent = listed - set(patients)
    if unknown := sorted(absent - set(lidc_scans()["patient_id"])):
        raise InputError(
            f"{file or setting}: no such patient: {', '.join(map(repr, unknown[:5]))}."
        )
    reason = "listed patient who is not in the annotations"
    return patients.isin(listed), [Exclusion(patient, reason) for patient in sorted(absent)]


def warn_of_doubts(cohort: Cohort, rating: str) -> None:
    if lost := sum(reason == NO_PIXELS for _, reason in cohort.exclusions):
        log.warning("WARNING: nodules left out for lack of pixels: %d", lost)
    if lost := sum("the scale" in reason for _, reason in cohort.exclusions):
        log.warning("WARNING: nodules or ratings left out as off the scale: %d", lost)
    if rating in ("spiculation", "lobulation") and (cohort.nodules["release"] == "first").any():
        log.warning(
            "WARNING: TCIA says that about 100 cases of the first release rated %s on inconsistent "
            "scales. `filters: {release: later}` leaves that release out",
            rating,
        )
