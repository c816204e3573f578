"""What LIDC adds to choosing a cohort: its patient ids, and its known faults."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from lidc_cad.core.records import Exclusion
from lidc_cad.datasets.lidc.pylidc_db import lidc_scans
from lidc_cad.errors import InputError
from lidc_cad.nodules.cohort import NO_PIXELS, Cohort
from lidc_cad.runtime.messages import log


def listed_scans(
    file: Path | None, ids: Iterable[str] | None, setting: str, scans: pd.DataFrame
) -> tuple[pd.Series, list[Exclusion]]:
    """Mark the scans of the patients or series in a file or, without one, in a list."""
    # The readers of sheets are slow to import.
    from lidc_cad.datasets.lidc.patient_list import patient_id, read_patient_list

    listed = set(read_patient_list(file) if file else map(patient_id, ids or ()))
    patients = scans["patient_id"].map(patient_id)
    absent = listed - set(patients) - set(scans["series_uid"])
    if unknown := sorted(absent - {*lidc_scans()["patient_id"], *lidc_scans()["series_uid"]}):
        raise InputError(
            f"{file or setting}: no such patient: {', '.join(map(repr, unknown[:5]))}."
        )
    reason = "listed patient who is not in the annotations"
    is_listed = patients.isin(listed) | scans["series_uid"].isin(listed)
    return is_listed, [Exclusion(patient, reason) for patient in sorted(absent)]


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
