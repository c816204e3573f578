"""Hold Wichard et al.'s tournament, on LIDC's nodules or on a user's table."""

from pathlib import Path
from typing import Any

from lidc_cad.core.names import Outputs, features_file
from lidc_cad.datasets.lidc.cohorts import warn_of_doubts
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.evaluation.cohort import training_cohort
from lidc_cad.papers.wichard2008.nodule_cases import nodule_entry
from lidc_cad.papers.wichard2008.table_cases import table_entry
from lidc_cad.papers.wichard2008.tournament import hold_tournament
from lidc_cad.settings.tournament import NoduleTournament, TableTournament


def run(results: Path, settings: dict[str, Any], seed: int, threads: int, outputs: Outputs) -> str:
    if "table" in settings:
        on_table = TableTournament(**settings)
        return hold_tournament(table_entry(on_table), on_table, seed, threads, outputs)[1]

    dataset, chosen = StoredDataset(results), NoduleTournament(**settings)
    cohort, data = training_cohort(dataset, chosen.experiment)
    warn_of_doubts(cohort, chosen.rating)
    files = {
        "features": results / "data" / features_file(chosen.mask),
        "nodules": results / "data/nodules.csv",
    }
    entry = nodule_entry(data, chosen, cohort.exclusions, files | chosen.own_files)
    return hold_tournament(entry, chosen, seed, threads, outputs)[1]
