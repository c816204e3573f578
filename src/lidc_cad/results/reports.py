"""The tables and figures that an experiment's `reports` ask for."""

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.errors import InputError
from lidc_cad.evaluation import stability
from lidc_cad.evaluation.agreement import subgroup_agreement
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.leaderboard import leaderboard
from lidc_cad.evaluation.training_set import columns_of, feature_tables
from lidc_cad.evaluation.uncertainty import Outcomes, spreads
from lidc_cad.reporting import agreement, uncertainty
from lidc_cad.reporting.leaderboard import (
    leaderboard_figure,
    leaderboard_table,
    learning_curve_figure,
    learning_curve_table,
)
from lidc_cad.reporting.tuning import tuning_table
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results import outcomes
from lidc_cad.results.experiment import StoredExperiment
from lidc_cad.results.readable import readable


def _leaderboard(_: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    experiment, metric = stored.settings, stored.settings.scale.proper_score
    table = leaderboard_table(
        leaderboard(stored.predictions, experiment.lead_model.name, seed), experiment, metric
    )
    writer.table("leaderboard", table)
    writer.figure("leaderboard", leaderboard_figure, table, metric)


def _uncertainty(_: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    model = stored.settings.lead_model.name
    own = stored.predictions.where(model=model, subset="cv")
    nodules = stored.cohort.set_index("nodule_id").loc[own.table["nodule_id"].astype(str)]
    outcomes = Outcomes(
        nodules["patient_id"],
        own.truth,
        own.predicted,
        nodules["n_readers"].to_numpy(),
        own.table["conformal_threshold"].to_numpy(),
        Bootstrap(nodules["patient_id"], seed),
    )
    for name, table in uncertainty.tables(outcomes, model, stored.settings.coverage).items():
        writer.table(name, table)
    writer.figure("spread", uncertainty.spread_figure, spreads(outcomes), model)


def _learning_curve(_: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    curve = pd.DataFrame(stored.fits.learning_curve)
    writer.table("learning_curve", learning_curve_table(curve))
    writer.figure("learning_curve", learning_curve_figure, curve)


def _agreement(dataset: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    nodules, rating = stored.cohort, stored.settings.rating
    if nodules["n_readers"].max() < 2:
        raise InputError("the report agreement needs nodules that several readers outlined.")
    rows = subgroup_agreement(nodules, dataset, Bootstrap(nodules["patient_id"], seed))
    writer.table("agreement", agreement.subgroups_table(rows, rating, dataset.name))
    writer.figure("agreement", agreement.subgroups_figure, rows, rating)


def _stability(dataset: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    """Return each feature's ICC, and how often the first repeat's folds kept it."""
    experiment = stored.settings
    data = stored.training_set(feature_tables(dataset, experiment, experiment.mask))
    cases, names = data.annotations, data.feature_names
    own, patients = data.scored[cases.nodule], cases.ids["patient_id"].to_numpy()
    values, bootstrap = pd.DataFrame(cases.X[own], columns=names), Bootstrap(patients[own], seed)
    rows = stability.stability_table(values, cases.nodule[own], patients[own], bootstrap)
    for model in (each for each in experiment.models if each.filters_features):
        kept = stored.fits.columns[model.name]
        shares = pd.Series(np.bincount(np.concatenate(kept), minlength=len(names)) / len(kept))
        rows[f"kept_by_{model.name}"] = shares[columns_of(model, names)]
    used = sorted({at for model in experiment.models[1:] for at in columns_of(model, names)})
    writer.table("stability", agreement.stability_table(rows.iloc[used]))


def _tuning(_: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    trials = pd.DataFrame(stored.fits.trials)
    writer.table("tuning", tuning_table(trials, stored.settings.scale.ordered))


REPORTS = {
    "readable": readable,
    "tuning": _tuning,
    "leaderboard": _leaderboard,
    "uncertainty": _uncertainty,
    "learning_curve": _learning_curve,
    "agreement": _agreement,
    "stability": _stability,
    "outcome": outcomes.outcome,
    "external": outcomes.external,
    "shift": outcomes.shift,
}
