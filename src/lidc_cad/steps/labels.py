"""Choose an experiment's nodules, and label each with its readers' distribution of ratings."""

from pathlib import Path
from typing import Any

import pandas as pd

from lidc_cad.core.names import LIDC, Outputs
from lidc_cad.datasets.cohorts import cohort_of, measured_in
from lidc_cad.datasets.lidc.cohorts import warn_of_doubts
from lidc_cad.datasets.opening import stored_dataset
from lidc_cad.io.tables import write_csv, write_exclusions
from lidc_cad.runtime.messages import counted
from lidc_cad.settings.cohort import CohortSettings


def run(results: Path, settings: dict[str, Any], features: list[Path], outputs: Outputs) -> str:
    chosen = CohortSettings(**settings)
    dataset = stored_dataset(results, chosen.dataset_name)
    ids = [pd.read_csv(path, usecols=[0]) for path in features]
    cohort = cohort_of(dataset, chosen, measured_in(dataset.annotations, ids))
    if dataset.name == LIDC:
        warn_of_doubts(cohort, chosen.rating)
    write_csv(cohort.nodules.query("scored").drop(columns="scored"), outputs["cohort.csv"])
    write_csv(cohort.nodules, outputs["training_nodules.csv"])
    write_csv(cohort.annotations, outputs["votes.csv"])
    write_csv(cohort.flow, outputs["flow.csv"])
    write_exclusions(cohort.exclusions, outputs["exclusions.csv"])
    nodules, patients = cohort.flow.iloc[-1][["nodules", "patients"]]
    return f"{counted(nodules, 'nodule')} of {counted(patients, 'patient')}"
