"""Hold Wichard et al.'s tournament, on a data set's nodules or on a user's table."""

from pathlib import Path
from typing import Any

from lidc_cad.core.names import LIDC, Outputs, features_file
from lidc_cad.datasets.lidc.cohorts import warn_of_doubts
from lidc_cad.datasets.opening import stored_dataset
from lidc_cad.evaluation.cohort import training_cohort
from lidc_cad.papers.wichard2008.nodule_cases import nodule_entry
from lidc_cad.papers.wichard2008.table_cases import table_entry
from lidc_cad.papers.wichard2008.tournament import hold_tournament
from lidc_cad.settings.tournament import NoduleTournament, TableTournament


def run(results: Path, settings: dict[str, Any], seed: int, threads: int, outputs: Outputs) -> str:
    if "table" in settings:
        on_table = TableTournament(**settings)
        return hold_tournament(table_entry(on_table), on_table, seed, threads, outputs)[1]

    chosen = NoduleTournament(**settings)
    dataset = stored_dataset(results, chosen.dataset_name)
    cohort, data = training_cohort(dataset, chosen.experiment)
    if dataset.name == LIDC:
        warn_of_doubts(cohort, chosen.rating)
    files = {
        "features": dataset.folder / features_file(chosen.mask),
        "nodules": dataset.folder / "nodules.csv",
    }
    entry = nodule_entry(data, chosen, cohort.exclusions, files | chosen.own_files)
    return hold_tournament(entry, chosen, seed, threads, outputs)[1]
