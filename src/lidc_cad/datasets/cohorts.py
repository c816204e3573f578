"""An experiment's cohort in a data set."""

from pathlib import Path
from typing import Any

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Exclusion
from lidc_cad.datasets.lidc import cohorts as lidc
from lidc_cad.datasets.sheet import cohorts as sheet
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.errors import InputError
from lidc_cad.nodules.cohort import Cohort, select_cohort
from lidc_cad.nodules.filters import SCAN_COLUMNS, meets, person_of
from lidc_cad.settings.cohort import CohortSettings


def measured_in(annotations: pd.DataFrame, features: list[pd.DataFrame]) -> pd.Series:
    """Return the ids of the annotations that every table covers. Each table starts with ids."""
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

    wanted, absent = wanted_scans(dataset, chosen)
    named, unseen = _listed(
        dataset, chosen.hold_out.patient_file, chosen.hold_out.patients, "hold_out"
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
        learnt = select(wanted | ~person_of(scans).isin(person_of(scans)[wanted]))
    if isinstance(dataset, StoredSheet):
        cohort = sheet.with_unusable_rows(dataset, cohort)
    marked = learnt.nodules.assign(
        scored=learnt.nodules["nodule_id"].isin(cohort.nodules["nodule_id"])
    )
    return Cohort(marked, learnt.annotations, cohort.flow, absent + unseen + cohort.exclusions)


def wanted_scans(dataset: Dataset, chosen: CohortSettings) -> tuple[pd.Series, list[Exclusion]]:
    """Mark the scans that the setting `cohort` names, and list what it names in vain."""
    if chosen.cohort == "all":
        return dataset.scans["series_uid"].notna(), []
    if chosen.cohort == "first_release":
        return dataset.scans["first_release"], []
    return _listed(dataset, chosen.patient_file, chosen.cohort, "cohort")


def held_out_patients(dataset: Dataset, chosen: CohortSettings) -> pd.Series:
    """Return those with a scan that meets `hold_out`, if that asks nothing of nodules."""
    scans, hold_out = dataset.scans, chosen.hold_out
    is_met = pd.Series(bool(hold_out.conditions), scans.index)
    for column in hold_out.conditions:
        if column == "patients":
            is_met &= _listed(dataset, hold_out.patient_file, hold_out.patients, "hold_out")[0]
        else:
            is_met &= meets(scans, hold_out, column) if column in SCAN_COLUMNS else False
    return scans["patient_id"][is_met]


def _listed(
    dataset: Dataset, file: Path | None, ids: Any, setting: str
) -> tuple[pd.Series, list[Exclusion]]:
    if not (file or ids):
        return dataset.scans["series_uid"].isna(), []
    if isinstance(dataset, StoredSheet):
        return sheet.listed_scans(dataset, file, ids, setting)
    return lidc.listed_scans(file, ids, setting, dataset.scans)
