"""The tournament's tables, numbered as in Wichard et al."""

import pandas as pd

from lidc_cad.papers.wichard2008.scores import COUNTS, MEASURES, RESAMPLED
from lidc_cad.reporting.table import Table, number, once, p_value, with_interval
from lidc_cad.settings.model_classes import MIXED, REFERENCE

NAMES = dict(
    zip(
        MEASURES,
        [
            "Accuracy",
            "Sensitivity",
            "Specificity",
            "Precision",
            "F-score",
            "AUC",
            "Specificity at 95% sensitivity",
        ],
        strict=True,
    )
)


def confusion_table(scores: pd.DataFrame, classes: tuple[str, str]) -> Table:
    """Lay out the paper's Table 1.

    `scores` has both kinds of `training`, here and below.
    """
    rows = [
        (mixed["training"], truth, mixed[called_positive], mixed[called_negative])
        for _, mixed in scores[scores["model"] == MIXED].iterrows()
        for truth, (called_positive, called_negative) in zip(
            classes[::-1], (COUNTS[:2], COUNTS[2:]), strict=True
        )
    ]
    data = pd.DataFrame(rows, columns=["training", "truth", "called_positive", "called_negative"])
    shown = once(data[["training", "truth"]]).join(data.iloc[:, 2:].map("{:.1f}".format))
    shown.columns = ["Training", "Truth", *(f"Called {name}" for name in classes[::-1])]
    note = (
        "Held-out cases, averaged over the repeats. A call is positive above a probability of 0.5."
    )
    return Table("Table 1. The mixed ensemble's confusion matrix", data, shown, note)


def measures_table(scores: pd.DataFrame, training: str, protocol: str) -> Table:
    data = scores[scores["training"] == training].drop(columns="training")
    shown = pd.DataFrame({"Model": data["model"]})
    for measure, name in NAMES.items():
        means, sds = (
            data[f"{measure}_{end}"].map(lambda v: number(v, "auc")) for end in ("mean", "sd")
        )
        shown[name] = means.where(sds == "-", means + " (" + sds + ")")
    caption = {
        "unbalanced": "Table 2. Held-out scores, trained on the classes as they are",
        "balanced": "Table 3. Held-out scores, trained on classes balanced by undersampling",
    }[training]
    note = (
        f"Mean (SD) over the repeats, which share their cases, so the SD is no interval. {protocol}"
    )
    return Table(caption, data, shown, note)


def against_reference_table(scores: pd.DataFrame) -> Table:
    ends = ("_mean", "_low", "_high", "_gain", "_gain_low", "_gain_high", "_p", "_p_holm")
    data = scores[["training", "model", *(name + end for name in RESAMPLED for end in ends)]]
    rows = data.rename(columns=lambda name: name.removesuffix("_mean")).assign(metric="auc")
    shown = once(data[["training", "model"]]).rename(columns=str.capitalize)
    for measure, short in zip(RESAMPLED, ("AUC", "specificity"), strict=True):
        gains = with_interval(rows, f"{measure}_gain", signed=True)
        shown[NAMES[measure]] = with_interval(rows, measure)
        shown[f"Gain in {short}"] = gains.mask(data["model"] == REFERENCE, "-")
        shown[f"p for {short}"] = data[f"{measure}_p_holm"].map(p_value)
    note = (
        "Brackets hold 95% intervals from resampling patients and repeats. Gains are paired, and "
        "p is adjusted by Holm's method for the number of models."
    )
    return Table("Each ensemble against logistic regression", data, shown, note)


def winners_table(rounds: pd.DataFrame) -> Table:
    groups = rounds.groupby(["training", "model"], sort=False)
    data = groups.agg(wins=("won", "sum"), mean_error=("error", "mean")).reset_index()
    data["share"] = data["wins"] / data.groupby("training")["wins"].transform("sum")
    shown = once(data[["training", "model"]]).rename(columns=str.capitalize)
    shown["Rounds won"] = data["wins"].astype(str) + data["share"].map(" ({:.0%})".format)
    shown["Error of its best"] = data["mean_error"].map("{:.3f}".format)
    note = (
        "A class with more candidates wins more rounds by chance, and the error of the best of "
        "them is optimistic. rounds.csv names each winner."
    )
    return Table("Which classes won the mixed ensemble's rounds", data, shown, note)


def winner(scores: pd.DataFrame) -> str:
    rows = scores[scores["training"] == "unbalanced"].rename(columns={"auc_mean": "auc"})
    best = rows.sort_values("auc", ascending=False, kind="stable").head(1)
    area, model = with_interval(best, "auc").iloc[0], best["model"].iloc[0]
    return f"Without balancing the classes, the highest held-out AUC is {area}, by {model}."


def verdict(scores: pd.DataFrame) -> str:
    """Say whether any ensemble's AUC is above that of logistic regression."""
    if scores["auc_p_holm"].isna().all():
        return "There are too few held-out patients to test against logistic regression."
    ahead = scores.query("auc_gain > 0 and auc_p_holm < 0.05")
    if ahead.empty:
        return "No ensemble is shown to have a higher AUC than logistic regression."
    names = (
        f"{', '.join(rows['model'])} ({name})"
        for name, rows in ahead.groupby("training", sort=False)
    )
    return f"These have a higher AUC than logistic regression: {'; '.join(names)}."
