"""Reading an experiment's files as a study."""

from pathlib import Path

from lidc_cad.evaluation.cases import Study, Tables, assemble, in_region
from lidc_cad.features import OWN
from lidc_cad.settings import Experiment
from lidc_cad.sources.feature_table import read_feature_table
from lidc_cad.stages.files import read_csv


def read_study(
    experiment: Experiment, *, learners: Path, votes: Path, features: Path, solids: list[Path]
) -> tuple[Study, Tables]:
    """Give the study, and the tables of features for nodules outside it. `solids` are by region."""
    tables = {features.name: read_csv(features).set_index("annotation_id")}
    for path in solids:
        table = read_csv(path)
        tables[path.name] = table.set_index(table.columns[0]).rename(
            columns={name: in_region(name, path.stem) for name in table}
        )
    if file := experiment.own_files.get("feature_table"):
        tables[str(file)] = read_feature_table(file).add_prefix(f"{OWN}_")
    return assemble(read_csv(learners), read_csv(votes), tables, experiment.rating), tables
