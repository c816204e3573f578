"""An experiment's cohort in a data set."""

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.datasets.lidc.cohorts import listed_scans, wanted_scans
from lidc_cad.errors import InputError
from lidc_cad.nodules.cohort import Cohort, select_cohort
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

    wanted, absent = wanted_scans(chosen, scans)
    named, unseen = listed_scans(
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
