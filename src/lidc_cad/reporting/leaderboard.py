"""The leaderboard, and the learning curve."""

import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.features import ONE_READER
from lidc_cad.reporting.palette import BLUE, GREY, ORANGE
from lidc_cad.reporting.score_tables import feature_set_name, protocol_note
from lidc_cad.reporting.style import PAGE_WIDTH, intervals, styled
from lidc_cad.reporting.table import (
    INTERVALS,
    METRIC_NAMES,
    SUBSET_NAMES,
    Table,
    estimate_names,
    p_value,
    with_interval,
)
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.models import Model


def leaderboard_table(rows: pd.DataFrame, experiment: Experiment, metric: str) -> Table:
    lead = experiment.lead_model
    inputs = {model.name: _inputs(model) for model in experiment.models}
    metrics = [metric, "aucdt", "accuracy", "auc"]
    data = rows[
        [
            "subset",
            "model",
            *estimate_names(*metrics, "behind_lead"),
            "p",
            *estimate_names("auc_less_lead"),
            "auc_p",
        ]
    ].copy()
    data.insert(2, "features", data["model"].map(inputs).fillna(inputs[lead.name]))
    names = {**METRIC_NAMES, "auc": "AUC"}
    shown = data[["model", "features"]].rename(columns=str.capitalize)
    if data["subset"].nunique() > 1:
        shown.insert(0, "Subset", data["subset"].map(SUBSET_NAMES))
    shown = shown.assign(**{names[name]: with_interval(data, name) for name in metrics})
    shown[names[metric]] = with_interval(data.assign(metric="finest"), metric)
    gaps = with_interval(data.assign(metric="finest"), "behind_lead", signed=True)
    shown[f"{names[metric]} less {lead.name}'s"] = gaps.mask(data["model"] == lead.name, "-")

    notes = [protocol_note(experiment), INTERVALS, "Differences are paired."]
    if metric == "rps":
        middle = experiment.scale.middle_in_words
        notes.append(
            f"AUC separates a median rating above {middle} from one below, leaving out {middle}."
        )
        notes.append("Pooling folds moves the prior's off 0.5.")
    if experiment.first("tdt_annotations"):
        notes.append("Models of annotations are scored on other cases, and are in Table 4 only.")
    if experiment.sharpen:
        notes.append(
            f"{experiment.sharpened_name} raises its shares to the power "
            f"{experiment.sharpen:g}, which spoils their calibration."
        )
    if any(model.region != ONE_READER for model in experiment.models):
        notes.append(
            "A consensus or p-map uses all readers' outlines, and can reveal their number."
        )
    return Table(f"Leaderboard, by {names[metric]}", data, shown, " ".join(notes))


@styled
def leaderboard_figure(table: Table, metric: str) -> Figure:
    rows = table.data.query("subset == 'cv'")
    figure = Figure(figsize=(PAGE_WIDTH, 0.22 * len(rows) + 1))
    panels = figure.subplots(1, 3, sharey=True)
    for axes, name, unit in zip(
        panels, (metric, "aucdt", "accuracy"), (" (lower is better)", ", %", ", %"), strict=True
    ):
        intervals(axes, rows, name, rows["model"])
        axes.set_xlabel(METRIC_NAMES[name] + unit)
    panels[0].invert_yaxis()
    figure.suptitle("Cross-validation scores, with 95% intervals")
    return figure


def learning_curve_table(curve: pd.DataFrame) -> Table:
    rows = curve.assign(metric="finest")
    shown = pd.DataFrame(
        {
            "Labels": curve["labels"],
            "Most disputed first": with_interval(rows, "disagreement"),
            "At random": with_interval(rows, "random"),
            "Difference": with_interval(rows, "difference", signed=True),
            "p": curve["p"].map(p_value),
        }
    )
    note = f"On the first repeat's folds. Both start from the same random batch. {INTERVALS}"
    return Table("RPS by the number of nodules labelled", curve, shown, note)


@styled
def learning_curve_figure(curve: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 2.8))
    scores, gaps = figure.subplots(1, 2)
    lines = (
        (scores, "disagreement", "Most disputed first", BLUE, "o-"),
        (scores, "random", "At random", ORANGE, "s--"),
        (gaps, "difference", "", BLUE, "o-"),
    )
    for axes, name, label, colour, look in lines:
        axes.plot(curve["labels"], curve[name], look, color=colour, ms=3, label=label)
        axes.fill_between(
            curve["labels"],
            curve[f"{name}_low"],
            curve[f"{name}_high"],
            color=colour,
            alpha=0.15,
            lw=0,
        )
        axes.set_xlabel("Nodules labelled")
    scores.set_ylabel("RPS (lower is better)")
    scores.legend()
    gaps.axhline(0, color=GREY, linewidth=0.6)
    gaps.set_ylabel("Disputed less random, paired")
    figure.suptitle("The active ensemble's learning curve, with 95% intervals")
    return figure


def _inputs(model: Model) -> str:
    if model.type == "prior":
        return "none"
    names = feature_set_name(model.features) + ", filtered" * model.filters_features
    return names if model.region == ONE_READER or not model.is_3d else f"{names}, on {model.region}"
