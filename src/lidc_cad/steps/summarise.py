"""Turn an experiment's predictions into its tables and figures. Nothing is fitted here."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import Outputs
from lidc_cad.datasets.lidc.stored_slices import StoredSlices
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.evaluation import metrics
from lidc_cad.evaluation.comparisons import model_differences
from lidc_cad.evaluation.intervals import Bootstrap, score_table
from lidc_cad.evaluation.splits import VALIDATION
from lidc_cad.evaluation.subgroups import subgroup_scores
from lidc_cad.evaluation.training_set import columns_of, feature_tables
from lidc_cad.features.plain_names import PlainName, plain_name
from lidc_cad.io.atomic import write_json, write_text
from lidc_cad.io.tables import write_csv
from lidc_cad.nodules.cohort import example_nodule
from lidc_cad.papers.zinovev2012 import score_figures, score_tables
from lidc_cad.papers.zinovev2012.outline_figures import readers_figure
from lidc_cad.reporting import flow, style, trees
from lidc_cad.reporting.calibration import calibration_figure
from lidc_cad.reporting.cohort_table import cohort_table
from lidc_cad.reporting.comparisons import differences_table, subgroups_table
from lidc_cad.reporting.score_tables import proper_scores_table
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.comparison import summary_rows
from lidc_cad.results.experiment import StoredExperiment
from lidc_cad.results.reports import REPORTS


def run(
    results: Path,
    name: str,
    settings: dict[str, Any],
    seed: int,
    slices: list[Path],
    threads: int,
    outputs: Outputs,
) -> str:
    stored = StoredExperiment(results, name, settings)
    dataset, writer = stored.dataset, ResultWriter(outputs)
    _cohort(dataset, stored, StoredSlices(slices), writer)
    _scores(dataset, stored, seed, writer)
    if "trees" in stored.settings.extras:
        _trees(dataset, stored, writer)
    for report in sorted(stored.settings.extras & REPORTS.keys()):
        REPORTS[report](dataset, stored, seed, writer)
    writer.close(threads)
    return str(writer)


def _cohort(
    dataset: Dataset, stored: StoredExperiment, slice_of: StoredSlices, writer: ResultWriter
) -> None:
    scale = stored.settings.scale
    writer.table("cohort", cohort_table(stored.cohort, scale))
    writer.table("cohort_flow", flow.flow_table(stored.flow))
    writer.figure("cohort_flow", flow.flow_figure, stored.flow)
    votes = stored.votes[stored.votes["nodule_id"] == example_nodule(stored.cohort)["nodule_id"]]
    contours = {key: dataset.contours[key] for key in votes["annotation_id"]}
    writer.figure("figure2_outlines", readers_figure, votes, contours, slice_of, scale)


def _scores(
    dataset: StoredDataset, stored: StoredExperiment, seed: int, writer: ResultWriter
) -> None:
    experiment, nodules, held_out = stored.settings, stored.cohort, stored.predictions.held_out
    first, of_nodules = held_out.where(repeat=1), held_out.where(case="nodule")
    scores, bins = (
        score_table(stored.predictions.patient_totals(), seed),
        metrics.calibration(of_nodules),
    )
    abroad = stored.rated_external if experiment.external_scale else None
    if abroad:  # its patients are resampled apart
        scores = pd.concat([scores, score_table(abroad.patient_totals(), seed)], ignore_index=True)
        bins |= metrics.calibration(abroad.where(case="nodule"))
    write_csv(scores, writer.outputs["scores.csv"], "%.6g")
    write_csv(summary_rows(stored, scores, seed, dataset.digest), writer.outputs["summary.csv"])
    writer.table("table1_setups", score_tables.setups_table(experiment, first))
    writer.table("table4_results", score_tables.results_table(experiment, scores))
    writer.table("proper_scores", proper_scores_table(scores, metrics.calibration_errors(bins)))

    bootstrap, lead = Bootstrap(nodules["patient_id"], seed), experiment.lead_nodule_model
    totals = of_nodules.nodule_totals()
    gaps, by_group = (
        model_differences(totals, bootstrap, lead),
        subgroup_scores(totals, nodules, bootstrap),
    )
    if abroad:
        totals = abroad.where(case="nodule").nodule_totals()
        more = model_differences(totals, Bootstrap(totals["patient_id"], seed), lead)
        gaps = pd.concat([gaps, more], ignore_index=True)
    writer.table("differences", differences_table(gaps, f"Paired differences from {lead}", lead))
    writer.table("subgroups", subgroups_table(by_group, lead, experiment.scale.proper_score))

    example = first.where(
        model=experiment.lead_model.name, nodule_id=example_nodule(nodules)["nodule_id"]
    )
    writer.figure("figure1_distributions", score_figures.distributions_figure, example)
    writer.figure(
        "figure4_distance_curves",
        score_figures.distance_curves_figure,
        first.where(fold=1, case="nodule"),
    )
    cv_bins = {model: table for (model, subset), table in bins.items() if subset == "cv"}
    writer.figure("calibration", calibration_figure, cv_bins, "Calibration in cross-validation")


def _trees(dataset: Dataset, stored: StoredExperiment, writer: ResultWriter) -> None:
    """Show the first repeat's trees: those of all its folds, and in the report each fold's."""
    experiment, fits, outputs = stored.settings, stored.fits, writer.outputs
    data = stored.training_set(feature_tables(dataset, experiment, experiment.mask))
    models, names = [model for model in experiment.models if model.is_tree], data.feature_names
    whole = {model.name: fits.trees[model.name][VALIDATION] for model in models}
    whole |= fits.saved_trees  # so that these agree with a readable model's own page
    used = sorted({at for model in models for at in columns_of(model, names)})
    write_text(trees.rules_text(whole, names), outputs["rules.txt"])
    write_csv(trees.importances(whole, names).iloc[used], outputs["importances.csv"], "%.6g")
    in_words = [plain_name(name, dataset.modality == "ct") for name in names]
    explorable = {}
    for name in (each for each in whole if each in experiment.nodule_models):
        by_fold, shown_names = dict(sorted(fits.trees[name].items())), list(map(PlainName, names))
        if name in fits.saved_trees:
            by_fold[trees.SAVED], shown_names = whole[name], in_words
        explorable[name] = trees.explorable_trees(by_fold, data, np.array(fits.folds), shown_names)
    write_json(explorable, outputs["trees.json"], indent=None)

    if "leaf_example" in experiment.extras:
        writer.table("table2_leaf_example", score_tables.leaf_example_table(fits.leaf_example))
    lead = experiment.lead_model.name if experiment.lead_model.is_tree else models[0].name
    writer.figure("figure3_tree", trees.tree_figure, whole[lead], names, lead, data.scale.labels)


def warm_up() -> None:
    style.load_backends()
