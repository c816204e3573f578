"""Show the trees of the first repeat, fitted on all of its training nodules."""

from pathlib import Path
from typing import Any

import pandas as pd

from lidc_cad.evaluation.contestants import fit
from lidc_cad.evaluation.protocol import split
from lidc_cad.evaluation.splits import VALIDATION
from lidc_cad.reporting.trees import leaf_example_table, tree_figure
from lidc_cad.settings import Experiment
from lidc_cad.stages.figures import write_figure
from lidc_cad.stages.files import write_csv, write_table, write_text
from lidc_cad.stages.study import read_study


def run(
    *,
    settings: dict[str, Any],
    seed: int,
    cohort: Path,
    votes: Path,
    features: Path,
    rules: Path,
    importances: Path,
    table2: list[Path],
    figure3: list[Path],
) -> None:
    experiment = Experiment(**settings)
    study = read_study(experiment, cohort, votes, features)
    names, training = study.feature_names, split(study, experiment, seed, repeat=1) != VALIDATION
    trees = {m.name: fit(m, study, training).tree() for m in experiment.models if m.type != "prior"}

    listings = (f"# {name}\n" + "\n".join(tree.rules(names)) + "\n" for name, tree in trees.items())
    write_text("\n".join(listings), rules)
    shares = pd.DataFrame(
        {name: tree.importances(len(names)) for name, tree in trees.items()}, names
    )
    write_csv(shares.reset_index(names="feature", allow_duplicates=True), importances, "%.6g")
    write_table(leaf_example_table(), table2)
    lead = experiment.lead_model.name
    write_figure(tree_figure(trees[lead], names, lead), figure3)
