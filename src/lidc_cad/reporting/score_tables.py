"""Tables 1 and 4, the proper scores, and the comparison of experiments."""

import pandas as pd

from lidc_cad.reporting.table import (
    INTERVALS,
    METRIC_NAMES,
    SUBSET_NAMES,
    Table,
    estimate_names,
    with_interval,
)
from lidc_cad.settings import Experiment

_SETUPS = {
    "prior": ("Mean label", "nodule", "none", "distribution of ratings"),
    "tdt": ("C4.5", "nodule", "largest", "modal rating"),
    "tdt_annotations": ("C4.5", "annotation", "the reader's own", "the reader's rating"),
    "bdt": ("Belief tree", "nodule", "largest", "distribution of ratings"),
}


def setups_table(experiment: Experiment, first_repeat: pd.DataFrame) -> Table:
    counts = pd.crosstab(first_repeat["model"], first_repeat["subset"])
    counts = counts.reindex(columns=["cv", "validation"], fill_value=0)
    data = pd.DataFrame(
        [(m.name, *_SETUPS[m.type], *counts.loc[m.name]) for m in experiment.models],
        columns=["model", "algorithm", "case", "outline", "label", "training", "validation"],
    )
    note = "The last two columns count cases in the first repeat."
    return Table("Table 1. The set-ups", data, data.rename(columns=str.capitalize), note)


def results_table(experiment: Experiment, scores: pd.DataFrame) -> Table:
    held_out = _held_out(scores)
    metrics = ["aucdt", "accuracy"]
    data = held_out[["model", "subset", *estimate_names(*metrics)]]
    note = f"{_protocol(experiment)} {INTERVALS}{_annotations_note(held_out)}"
    caption = f"Table 4. Held-out AuCdt and accuracy for {experiment.rating.replace('_', ' ')}, %"
    return Table(caption, data, _shown(held_out, metrics), note)


def proper_scores_table(scores: pd.DataFrame, calibration_errors: pd.Series) -> Table:
    """`calibration_errors` is indexed by model and subset."""
    rows = _held_out(scores).query("case == 'nodule'")
    metrics = ["rps", "log_loss"]
    data = rows[["model", "subset", *estimate_names(*metrics)]]
    data = data.join(calibration_errors.rename("calibration_error"), on=["model", "subset"])
    shown = _shown(rows, metrics)
    shown["Calibration error"] = data["calibration_error"].map("{:.3f}".format)
    note = (
        f"Lower is better. Unlike AuCdt, RPS and log loss do not reward overconfidence. {INTERVALS}"
    )
    return Table("Proper scores and calibration", data, shown, note)


def comparison_table(summaries: pd.DataFrame) -> Table:
    """Show the settings that differ between experiments; the CSV has them all."""
    settings = summaries.loc[:, "cohort":"data"]
    differing = list(settings.columns[settings.nunique() > 1])
    shown = summaries[["experiment", *differing, "nodules"]]
    shown = shown.rename(columns=lambda name: name.replace("_", " ").capitalize())
    shown = shown.astype(str).mask(summaries["experiment"].duplicated(), "", axis=0)
    shown = shown.join(_shown(summaries, ["aucdt", "accuracy", "rps"]).drop(columns="Subset"))
    note = (
        "Cross-validation scores of every finished experiment, with the settings that differ. "
        f"{INTERVALS} Experiments on different nodules or ratings are best judged against their "
        f"own prior.{_annotations_note(summaries)}"
    )
    return Table("All experiments", summaries, shown, note)


def _annotations_note(scores: pd.DataFrame) -> str:
    names = ", ".join(scores.loc[scores["case"] == "annotation", "model"].unique())
    note = f" Scored against each reader's own rating, so not comparable with the rest: {names}."
    return note if names else ""


def _held_out(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores["subset"] != "training"].sort_values("subset", kind="stable")


def _shown(scores: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Subset": scores["subset"].map(SUBSET_NAMES),
            "Model": scores["model"],
            **{METRIC_NAMES[metric]: with_interval(scores, metric) for metric in metrics},
        }
    )


def _protocol(experiment: Experiment) -> str:
    sides = {
        "patient": "Split by patient",
        "nodule": "Split by nodule, as in the paper, so a patient can be on both sides",
    }
    return (
        f"{sides[experiment.split]}: {experiment.validation:.0%} held out, "
        f"{experiment.folds} folds on the rest, pooled over {experiment.repeats} "
        f"repeat{'s' * (experiment.repeats > 1)}."
    )
