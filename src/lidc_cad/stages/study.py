"""Reading a cohort's files as a study."""

from pathlib import Path

from lidc_cad.evaluation.cases import Study, assemble
from lidc_cad.settings import Experiment
from lidc_cad.stages.files import read_csv


def read_study(experiment: Experiment, cohort: Path, votes: Path, features: Path) -> Study:
    tables = read_csv(cohort), read_csv(votes), read_csv(features)
    return assemble(*tables, families=experiment.features, rating=experiment.rating)
