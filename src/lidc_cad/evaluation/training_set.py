"""A cohort as arrays to learn from: one case a nodule, or one case an annotation."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.scale import Scale
from lidc_cad.errors import InputError
from lidc_cad.features import FAMILIES_3D, ONE_READER, OWN, id_column
from lidc_cad.nodules.filters import person_of
from lidc_cad.nodules.labels import one_hot, ranks
from lidc_cad.settings.cohort import answer_columns
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.models import Model

# Tables of features by what they came from, each indexed by `annotation_id` or `nodule_id`.
FeatureTables = Mapping[str, pd.DataFrame]


class Cases(NamedTuple):
    ids: pd.DataFrame  # nodule_id, annotation_id, patient_id
    X: np.ndarray  # (cases, features)
    shares: np.ndarray  # (cases, levels)
    nodule: np.ndarray  # each case's row among the nodules


class TrainingSet(NamedTuple):
    nodules: Cases  # the largest outline, and the readers' distribution
    annotations: Cases  # each reader's own outline and rating
    n_readers: np.ndarray
    scored: np.ndarray  # False for the other patients' nodules, which are only learnt from
    held_out: np.ndarray  # by `hold_out`
    feature_names: list[str]
    scale: Scale


def assemble(
    nodules: pd.DataFrame, annotations: pd.DataFrame, tables: FeatureTables, scale: Scale
) -> TrainingSet:
    """Join a cohort's nodules and votes to their features.

    Patient ids that may be one person become one: the first of those that are scored.
    """
    by_person = nodules.sort_values("scored", ascending=False, kind="stable")
    persons = by_person.groupby(person_of(by_person))["patient_id"].transform("first")[
        nodules.index
    ]

    def cases(rows: pd.DataFrame, shares: np.ndarray) -> Cases:
        ids = rows[["nodule_id", "annotation_id", "patient_id"]].reset_index(drop=True)
        nodule = pd.Index(nodules["nodule_id"]).get_indexer(ids["nodule_id"])
        ids["patient_id"] = persons.take(nodule).array
        return Cases(ids, feature_matrix(tables, ids), shares, nodule)

    return TrainingSet(
        cases(nodules, nodules[scale.columns].to_numpy(float)),
        cases(annotations, one_hot(ranks(annotations, scale), len(scale.levels))),
        nodules["n_readers"].to_numpy(),
        nodules["scored"].to_numpy(bool),
        nodules["held_out"].to_numpy(bool),
        [name for table in tables.values() for name in table],
        scale,
    )


def feature_tables(dataset: Dataset, experiment: Experiment, mask: str) -> FeatureTables:
    """Return the features that an experiment's models may use, the user's own among them."""
    dataset.check_families(family for model in experiment.models for family in model.features)
    tables = {"the table of features": dataset.features(mask).set_index("annotation_id")}
    for region in experiment.regions_3d:
        table = dataset.features(region).set_index(id_column(region))
        tables[f"the table of 3D features ({region})"] = table.rename(
            columns=partial(_in_region, region=region)
        )
    if file := experiment.own_files.get("feature_table"):
        from lidc_cad.datasets.feature_table import read_feature_table  # slow to import

        tables[str(file)] = read_feature_table(file, answer_columns(experiment.sources)).add_prefix(
            f"{OWN}_"
        )
    measured = {name.partition("_")[0] for table in tables.values() for name in table}
    for family in sorted({f for model in experiment.models for f in model.features} - measured):
        raise InputError(f"the bundle has no {family} features. Set `images` to measure them.")
    return tables


def has_features(tables: FeatureTables, ids: pd.DataFrame) -> np.ndarray:
    return np.all([ids[table.index.name].isin(table.index) for table in tables.values()], axis=0)


def feature_matrix(tables: FeatureTables, ids: pd.DataFrame) -> np.ndarray:
    """Join the tables to these cases, refusing any value that is missing or not finite."""
    parts = []
    for source, table in tables.items():
        keys = ids[table.index.name]
        parts.append(table.reindex(keys).to_numpy(float))
        for row, column in np.argwhere(~np.isfinite(parts[-1])):
            raise InputError(
                f"{source} has no number for {table.columns[column]} of {keys.iloc[row]}."
            )
    return np.asfortranarray(np.hstack(parts))  # the trees read a feature at a time


def columns_of(model: Model, names: Iterable[str]) -> list[int]:
    """Return the places, among these names of features, of those that a model uses."""
    return list(_columns_of(tuple(model.features), model.region, tuple(names)))


@cache
def _columns_of(families: tuple[str, ...], region: str, names: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(
        index
        for index, name in enumerate(names)
        if name.partition("_")[0] in families and name == _in_region(name.partition("@")[0], region)
    )


def _in_region(name: str, region: str) -> str:
    """Tell apart the same 3D feature on different regions."""
    is_3d = name.partition("_")[0] in FAMILIES_3D
    return f"{name}@{region}" if is_3d and region != ONE_READER else name
