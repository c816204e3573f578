"""Tables of scores: within an experiment, of outside predictions, and across experiments."""

import pandas as pd

from lidc_cad.features import FAMILIES, FAMILIES_3D
from lidc_cad.reporting.table import (
    INTERVALS,
    METRIC_NAMES,
    SUBSET_NAMES,
    Table,
    estimate_names,
    once,
    with_interval,
)
from lidc_cad.settings.cohort import name_of
from lidc_cad.settings.experiment import Experiment


def proper_scores_table(scores: pd.DataFrame, calibration_errors: pd.Series) -> Table:
    """Lay out RPS, log loss and calibration error.

    `calibration_errors` is indexed by model and subset.
    """
    rows = held_out_scores(scores).query("case == 'nodule'")
    metrics = ["rps", "log_loss"]
    data = rows[["model", "subset", *estimate_names(*metrics)]]
    data = data.join(calibration_errors.rename("calibration_error"), on=["model", "subset"])
    shown = shown_scores(rows, metrics)
    shown["Calibration error"] = data["calibration_error"].map("{:.3f}".format)
    note = (
        f"Lower is better. Unlike AuCdt, RPS and log loss do not reward overconfidence. {INTERVALS}"
    )
    return Table("Proper scores and calibration", data, shown, note)


def outside_table(scores: pd.DataFrame, calibration_errors: pd.Series, rating: str) -> Table:
    data = scores.join(calibration_errors.rename("calibration_error"), on=["model", "subset"])
    shown = shown_scores(data, list(METRIC_NAMES))
    shown.insert(2, "Predictions", data["predictions"].map("{:,}".format))
    if "auc" in data:
        shown["AUC"] = with_interval(data, "auc")
    shown["Calibration error"] = data["calibration_error"].map("{:.3f}".format)
    note = f"{INTERVALS} These are held-out scores only if the model never saw these patients."
    return Table(f"Scores for {rating.replace('_', ' ')}", data, shown, note)


def comparison_table(summaries: pd.DataFrame) -> Table:
    """Show the settings that differ between experiments; the CSV has them all."""
    settings = summaries[summaries.columns.intersection([*Experiment.model_fields, "seed", "data"])]
    differing = list(settings.columns[settings.nunique(dropna=False) > 1])
    cells = summaries[differing].astype(object).fillna("").astype(str).to_dict("records")
    words = [
        "; ".join(f"{key.replace('_', ' ')}: {value or 'none'}" for key, value in row.items())
        for row in cells
    ]
    shown = pd.DataFrame({"Experiment": summaries["experiment"]})
    shown = shown.assign(Settings=words) if differing else shown
    shown = shown.mask(summaries["experiment"].duplicated(), "", axis=0)
    shown["Nodules"] = once(summaries[["experiment", "subset", "nodules"]])["nodules"]
    shown = shown.join(shown_scores(summaries, ["aucdt", "accuracy", "rps"]))
    if summaries["subset"].nunique() == 1:
        shown = shown.drop(columns="Subset")
    note = (
        "Cross-validation scores of every finished experiment, and those of any fixed test set, "
        "with the settings that differ. Nodules counts those scored in the first repeat. "
        f"{INTERVALS} Experiments on different nodules or ratings are best judged against their "
        f"own prior.{annotations_note(summaries)}"
    )
    return Table("All experiments", summaries, shown, note)


def annotations_note(scores: pd.DataFrame) -> str:
    names = ", ".join(scores.loc[scores["case"] == "annotation", "model"].unique())
    note = f" Scored against each reader's own rating, so not comparable with the rest: {names}."
    return note if names else ""


def held_out_scores(scores: pd.DataFrame) -> pd.DataFrame:
    order = {"cv": 0, "validation": 1, "external": 2}
    held_out = scores[scores["subset"] != "training"]
    return held_out.sort_values("subset", key=lambda names: names.map(order), kind="stable")


def shown_scores(scores: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Subset": scores["subset"].replace(SUBSET_NAMES),
            "Model": scores["model"],
            **{METRIC_NAMES[metric]: with_interval(scores, metric) for metric in metrics},
        }
    )


def feature_set_name(families: list[str]) -> str:
    name = " + ".join(families)
    return name.replace(" + ".join(FAMILIES), "paper's 63").replace(" + ".join(FAMILIES_3D), "3D")


def protocol_note(experiment: Experiment) -> str:
    sides = {
        "patient": "Split by patient",
        "nodule": "Split by nodule, as in the paper, so a patient can be on both sides",
    }
    share = experiment.validation
    held_out = "the locked patients" if isinstance(share, str) else f"{share:.0%}"
    if experiment.split == "patient" and not isinstance(share, str):
        held_out = f"about {held_out}, by lot,"
    if experiment.hold_out.conditions:
        held_out = f"the nodules with {experiment.hold_out}"
    folds = (
        f"{held_out} held out, {experiment.folds} folds on the rest"
        if share or experiment.has_fixed_validation
        else f"{experiment.folds} folds"
    )
    repeats = f"{experiment.repeats} repeat{'s' * (experiment.repeats > 1)}"
    others = (
        " Models also learn from all patients outside the cohort."
        * experiment.train_on_other_patients
    )
    return f"{sides[experiment.split]}: {folds}, pooled over {repeats}.{others}"


def external_note(experiment: Experiment) -> str:
    if not (experiment.test_on and experiment.external_scale):
        return ""
    return f" External: fitted on the whole cohort, and tested on {name_of(experiment.test_on)}."
