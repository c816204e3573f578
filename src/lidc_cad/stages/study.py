"""Reading an experiment's files as a study."""

from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.evaluation.cases import Study, Tables, assemble, in_region
from lidc_cad.evaluation.leaks import gives_away
from lidc_cad.features import OWN
from lidc_cad.ratings import SCALES
from lidc_cad.settings import Experiment
from lidc_cad.sources.feature_table import read_feature_table
from lidc_cad.stages.files import read_csv


def read_study(
    experiment: Experiment, *, learners: Path, votes: Path, features: Path, solids: list[Path]
) -> tuple[Study, Tables]:
    """Give the study, and the tables of features for nodules outside it. `solids` are by region."""
    by_region = {path.stem: read_csv(path) for path in solids}
    tables = feature_tables(experiment, read_csv(features), by_region)
    return checked_study(experiment, read_csv(learners), read_csv(votes), tables), tables


def checked_study(
    experiment: Experiment, nodules: pd.DataFrame, votes: pd.DataFrame, tables: Tables
) -> Study:
    """Assemble the study, and refuse it if one of the user's own features gives the label away."""
    study = assemble(nodules, votes, tables, experiment.rating)
    if file := experiment.own_files.get("feature_table"):
        own = tables[str(file)].columns
        alone = np.ones(len(study.annotations.X))
        for cases, readers in ((study.nodules, study.n_readers), (study.annotations, alone)):
            values = pd.DataFrame(cases.X, columns=study.feature_names)[own]
            if leak := gives_away(values, cases.shares, readers, SCALES[study.rating].ordered):
                raise InputError(
                    f"{file}: {leak[0].removeprefix(f'{OWN}_')} gives the label away, as it "
                    f"{leak[1]}. Remove it."
                )
    return study


def feature_tables(
    experiment: Experiment, flat: pd.DataFrame, by_region: dict[str, pd.DataFrame]
) -> Tables:
    """Index each table by the ids in its first column, and add the user's own."""
    tables = {"the table of features": flat.set_index("annotation_id")}
    for region, table in by_region.items():
        names = {name: in_region(name, region) for name in table}
        tables[f"the table of 3D features ({region})"] = table.set_index(table.columns[0]).rename(
            columns=names
        )
    if file := experiment.own_files.get("feature_table"):
        tables[str(file)] = read_feature_table(file).add_prefix(f"{OWN}_")
    measured = {name.partition("_")[0] for table in tables.values() for name in table}
    for family in sorted({f for model in experiment.models for f in model.features} - measured):
        raise InputError(f"the bundle has no {family} features. Set `images` to measure them.")
    return tables
