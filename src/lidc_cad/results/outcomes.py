"""An experiment's results against an outcome, and on the data set that it is tested on."""

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.scale import OUTCOME
from lidc_cad.errors import InputError
from lidc_cad.evaluation import metrics
from lidc_cad.evaluation.external import external_set, feature_shifts
from lidc_cad.evaluation.outcomes import Suspicions, areas, suspicions
from lidc_cad.evaluation.training_set import columns_of, feature_tables
from lidc_cad.reporting.calibration import calibration_figure
from lidc_cad.reporting.outcomes import outcome_figure, outcome_table
from lidc_cad.reporting.shift import shift_table
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.experiment import StoredExperiment
from lidc_cad.runtime.messages import log
from lidc_cad.settings.cohort import find_rating, targets_of
from lidc_cad.settings.dataset import Sheet


def outcome(dataset: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    experiment, held_out = stored.settings, stored.predictions.held_out
    # A nodule is held out once in each repeat, whether in a fold or for validation.
    inside = held_out.by("subset") if experiment.has_fixed_validation else {"internal": held_out}
    subsets = {name: (experiment.dataset, dataset, each) for name, each in inside.items()}
    if experiment.test_on:
        subsets["external"] = experiment.test_on, stored.other_dataset, stored.external
    parts: dict[str, Suspicions] = {}
    positives, rated = set(), set()
    for name, (source, own, predictions) in subsets.items():
        if scale := targets_of(source).get(OUTCOME):
            rating = own.scales.get(find_rating(source, experiment.rating) or "")
            if experiment.rating == OUTCOME and isinstance(source, Sheet):
                rating = source.foretelling
            cases = suspicions(own, predictions, scale, rating)
            parts |= {name: cases} if len(cases.positive) else {}
            if len(set(cases.positive)) < 2:
                log.warning(
                    "WARNING: the %s nodules lack one of the outcomes, so they have no AUC", name
                )
            positives.add(scale.labels[1])
            rated |= {rating.name} if rating else set()
    if not parts:
        raise InputError("no nodule has a known outcome. Fill in its column, or remove `outcome`.")
    rows = pd.concat({name: areas(cases, seed) for name, cases in parts.items()}, names=["subset"])
    rows = rows.reset_index("subset").reset_index(drop=True)
    writer.table(
        "outcome", outcome_table(rows, *(" or ".join(sorted(each)) for each in (positives, rated)))
    )
    writer.figure("outcome", outcome_figure, parts, experiment.lead_model.name, seed)


def external(_: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    bins = metrics.calibration(stored.rated_external.where(case="nodule"))
    by_model = {model: table for (model, _subset), table in bins.items()}
    title = f"Calibration on {stored.other_dataset.name}"
    writer.figure("external_calibration", calibration_figure, by_model, title)


def shift(dataset: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    experiment, other = stored.settings, stored.other_dataset
    data = stored.training_set(feature_tables(dataset, experiment, experiment.mask))
    names = data.feature_names
    used = sorted({at for model in experiment.models[1:] for at in columns_of(model, names)})
    rows = feature_shifts(data, external_set(other, experiment, names), used, seed)
    writer.table("shift", shift_table(rows, dataset.name, other.name))
