"""Reading what the steps `labels` and `train` wrote for one experiment."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.predictions import Predictions
from lidc_cad.datasets.opening import stored_dataset
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.evaluation.training_set import FeatureTables, TrainingSet, assemble
from lidc_cad.io.atomic import read_json, write_json
from lidc_cad.io.tables import read_columns, read_csv
from lidc_cad.models.tree import Tree
from lidc_cad.settings.cohort import name_of
from lidc_cad.settings.experiment import Experiment

MOST_FOLDS = 20  # whose trees are kept for the report


class Fits(NamedTuple):
    """What `train` keeps of its models, beside their predictions."""

    folds: list[int]  # each training nodule's, in the first repeat
    columns: dict[str, list[list[int]]]  # by model, the features that each of those folds used
    trees: dict[str, dict[int, Tree]]  # by model and fold
    leaf_example: list[list[float]]
    learning_curve: list[dict[str, float]]
    saved_trees: dict[str, Tree]  # of the readable models, fitted on the whole cohort
    resampled_trees: list[Tree]  # of the first of those
    trials: list[dict[str, Any]]  # of `tune`: a row for each model, fit and candidate
    leaf_sizes: list[dict[str, Any]]  # the audit's scores of belief trees


def write_fits(fits: Fits, path: Path) -> None:
    trees = {
        "trees": {
            name: {fold: _listed(tree) for fold, tree in each.items() if fold <= MOST_FOLDS}
            for name, each in fits.trees.items()
        },
        "saved_trees": {name: _listed(tree) for name, tree in fits.saved_trees.items()},
        "resampled_trees": list(map(_listed, fits.resampled_trees)),
    }
    write_json(fits._asdict() | trees, path, indent=None)


def _listed(tree: Tree) -> list[list]:
    return [array.tolist() for array in tree]


def _tree(listed: Iterable) -> Tree:
    return Tree(*map(np.array, listed))


class StoredExperiment:
    """An experiment's files in a results folder. Each is read when it is first asked for."""

    def __init__(self, results: Path, name: str, settings: Mapping[str, Any]) -> None:
        self.results, self.name, self.settings = results, name, Experiment(**settings)
        self.folder, self.work = results / name, results / ".work/experiments" / name

    @cached_property
    def dataset(self) -> StoredDataset:
        return stored_dataset(self.results, self.settings.dataset_name)

    @cached_property
    def other_dataset(self) -> StoredDataset:
        """That of `test_on`."""
        return stored_dataset(self.results, name_of(self.settings.sources[-1]))

    @cached_property
    def cohort(self) -> pd.DataFrame:
        return read_csv(self.folder / "cohort.csv")

    @cached_property
    def training_nodules(self) -> pd.DataFrame:
        """The cohort, and any other patients' nodules that models also learn from."""
        return read_csv(self.work / "training_nodules.csv")

    @cached_property
    def votes(self) -> pd.DataFrame:
        scale = self.settings.scale
        return read_csv(self.work / "votes.csv", {scale.name: scale.dtype, "reader": str})

    @cached_property
    def flow(self) -> pd.DataFrame:
        return read_csv(self.work / "flow.csv")

    @cached_property
    def diagnosed(self) -> pd.DataFrame:
        """The predictions of every nodule of the diagnosed patients."""
        table = read_columns(self.work / "diagnosed.npz")
        return table.astype(dict.fromkeys(table.select_dtypes("category"), str))

    @cached_property
    def fits(self) -> Fits:
        fits = Fits(**read_json(self.work / "fits.json"))
        for name, trees in fits.trees.items():
            fits.trees[name] = {int(fold): _tree(each) for fold, each in trees.items()}
        return fits._replace(
            saved_trees={name: _tree(each) for name, each in fits.saved_trees.items()},
            resampled_trees=list(map(_tree, fits.resampled_trees)),
        )

    @cached_property
    def predictions(self) -> Predictions:
        return Predictions(read_columns(self.work / "predictions.npz"), self.settings.scale)

    @cached_property
    def external(self) -> Predictions:
        """The predictions on the data set of `test_on`."""
        return Predictions(read_columns(self.work / "external.npz"), self.settings.scale)

    @property
    def rated_external(self) -> Predictions:
        return replace(self.external, table=self.external.table.dropna(subset="readers_p1"))

    def switched_totals(self, setting: str) -> pd.DataFrame:
        """Return the patient totals of the audit's run with this setting switched."""
        totals = read_csv(self.work / "switched_totals.csv")
        return totals[totals["switched"] == setting]

    def training_set(self, tables: FeatureTables) -> TrainingSet:
        return assemble(self.training_nodules, self.votes, tables, self.settings.scale)
