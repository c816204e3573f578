"""The tables of the reproduction audit. Every sentence about a result is derived from it."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.evaluation.intervals import Bootstrap, estimate_columns
from lidc_cad.papers.zinovev2012 import published
from lidc_cad.papers.zinovev2012.confusion import SOURCES_BY_TABLE, confusion_matrix
from lidc_cad.reporting.table import (
    INTERVALS,
    METRIC_NAMES,
    SUBSET_NAMES,
    Table,
    estimate_names,
    number,
    p_value,
    with_interval,
)


def long_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each subset, model and metric, with the score as `ours`."""
    parts = [
        scores[["subset", "model", *estimate_names(metric)]]
        .set_axis(["subset", "model", *estimate_names("ours")], axis=1)
        .assign(metric=metric)
        for metric in METRIC_NAMES
    ]
    return pd.concat(parts).dropna(subset="ours").sort_index(kind="stable")


def paper_table(scores: pd.DataFrame) -> Table:
    data = published.TABLE_4.merge(long_scores(scores))
    data["verdict"] = np.select(
        [
            data["paper"] > data["ours_high"],
            data["paper"] < data["ours_low"],
            data["ours_low"].isna(),
        ],
        ["above our interval", "below our interval", "untested, with too few patients"],
        "within our interval",
    )
    shown = _labels(data).assign(
        Paper=data["paper"].map("{:.2f}".format),
        Ours=with_interval(data, "ours"),
        **{"The paper's is": data["verdict"]},
    )
    within = (data["verdict"] == "within our interval").sum()
    note = (
        f"Our interval holds {within} of the paper's {len(data)} figures. Each of those comes from "
        f"one split, and its validation figures from about 90 nodules, so they are noisy too. "
        f"{INTERVALS}"
    )
    return Table("The paper's Table 4 beside ours, %", data, shown, note)


def counts_table(counts: Mapping[str, int], diagnosed: pd.DataFrame) -> Table:
    rows = [(name, paper, counts[name]) for name, paper in published.COUNTS.items()]
    for table in SOURCES_BY_TABLE:
        ours = confusion_matrix(diagnosed, table).summary()
        for (name, count), paper in zip(ours.items(), published.TABLES_5_TO_7[table], strict=True):
            rows.append((f"Table {table}: {name.replace('_', ' ')}", paper, count))
    data = pd.DataFrame(rows, columns=["count", "paper", "ours"])
    note = (
        "The paper's diagnosed nodules cannot be identified in TCIA's sheet. Ours are all that can "
        "be matched and have pixels, whatever the cohort, so Tables 5 to 7 describe other nodules."
    )
    return Table("The paper's counts beside ours", data, data.rename(columns=str.capitalize), note)


def training_table(scores: pd.DataFrame) -> Table:
    rows = long_scores(scores).query("metric in ('aucdt', 'accuracy') and model != 'prior'")
    data = rows.pivot_table("ours", ["model", "metric"], "subset", sort=False).reset_index()
    data = data.merge(published.TABLE_4.query("subset == 'cv'").drop(columns="subset"), how="left")
    columns = {**SUBSET_NAMES, "paper": 'paper\'s "training subset"'}
    shown = _labels(data)
    for column in filter(data.__contains__, columns):
        shown[columns[column].capitalize()] = [number(value, "percent") for value in data[column]]
    note = "The score on training data is the fit to cases already seen. It is not a result."
    return Table("Scores on training data beside held-out ones, %", data, shown, note)


def ties_table(scores: pd.DataFrame) -> Table:
    rules = {
        "accuracy": "Ties to the lowest rating",
        "accuracy_highest": "Ties to the highest",
        "accuracy_any": "Any mode counts",
    }
    data = scores.loc[scores["subset"] == "cv", ["model", *estimate_names(*rules)]]
    shown = _labels(data).assign(
        **{title: with_interval(data, rule) for rule, title in rules.items()}
    )
    note = f"The paper gives no rule for tied modes. Every other table uses the first. {INTERVALS}"
    return Table("Cross-validation accuracy under three rules for ties, %", data, shown, note)


def comparisons(
    totals: pd.DataFrame,
    by_split: Mapping[Any, pd.DataFrame],
    by_mask: Mapping[str, pd.DataFrame],
    seed: int,
) -> dict[str, Table]:
    """Make the paired comparisons. The mappings hold one run for each value of their setting."""
    paired = partial(_paired_table, bootstrap=Bootstrap(totals["patient_id"], seed))
    held_out = totals[totals["subset"] != "training"]
    cv = "subset == 'cv' and model != 'prior'"
    prior = totals.query("subset == 'cv' and model == 'prior'")
    trees = totals.query(f"{cv} and case == 'nodule'")
    priors = pd.concat(prior.assign(model=model) for model in trees["model"].unique())
    return {
        "bdt_against_tdt": paired(
            "The belief tree against the traditional tree",
            {model: held_out[held_out["model"] == model] for model in ("tdt", "bdt")},
            ["subset"],
            note="Lower RPS and log loss are better.",
        ),
        "prior": paired(
            "Each tree against the prior, in cross-validation",
            {"prior": priors, "tree": trees},
            ["model"],
            note="The prior ignores the image and predicts the mean training label.",
        ),
        "split": paired(
            "Split by nodule beside split by patient, in cross-validation",
            {f"by_{unit}": by_split[unit].query(cv) for unit in ("nodule", "patient")},
            ["model"],
            note="Split by nodule, a tree can learn from the patient that it is tested on.",
        ),
        "mask": paired(
            "The mask with and without the drawn line, in cross-validation",
            {mask: by_mask[mask].query(cv) for mask in ("with_outline", "inside_outline")},
            ["model"],
            note="The paper's lab kept the line's pixels; LIDC's instructions put them outside.",
        ),
    }


def _paired_table(
    caption: str,
    sides: Mapping[str, pd.DataFrame],
    keys: Iterable[str],
    bootstrap: Bootstrap,
    note: str = "",
) -> Table:
    """Compare two sets of patient totals, the second less the first, for each value of `keys`."""
    keys = list(keys)
    (first_name, first), (second_name, second) = sides.items()
    baselines = dict(iter(first.groupby(keys)))
    rows = []
    for key, totals in second.groupby(keys, sort=False):
        for metric in METRIC_NAMES if totals["case"].iloc[0] == "nodule" else ["accuracy"]:
            gap, p = bootstrap.difference(totals, baselines[key], metric)
            rows.append(
                {
                    **dict(zip(keys, key, strict=True)),
                    "metric": metric,
                    first_name: bootstrap.score(baselines[key], metric).value,
                    second_name: bootstrap.score(totals, metric).value,
                    **estimate_columns("difference", gap),
                    "p": p,
                }
            )
    data = pd.DataFrame(rows)
    shown = _labels(data)
    for name in sides:
        shown[name.replace("_", " ")] = list(map(number, data[name], data["metric"]))
    shown["Difference"] = with_interval(data, "difference", signed=True)
    shown["p"] = data["p"].map(p_value)
    tests = (
        "Differences are paired by patient; p is two-sided, and not corrected for multiple tests."
    )
    return Table(caption, data, shown, f"{note} {tests} {INTERVALS}".strip())


def _labels(data: pd.DataFrame) -> pd.DataFrame:
    names = {"subset": SUBSET_NAMES, "model": {}, "metric": METRIC_NAMES}
    present = {key: data[key].replace(names[key]) for key in names if key in data}
    return pd.DataFrame(present).rename(columns=str.capitalize)
