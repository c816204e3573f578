"""Paired differences between models. They work on `Predictions.nodule_totals`."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from lidc_cad.core.predictions import MAIN_METRICS
from lidc_cad.evaluation.intervals import Bootstrap, estimate_columns, tested

_HELD_OUT_BY = ("shared", "held_out_by_first", "held_out_by_second", "held_out_by_both")
DIFFERENCE_COLUMNS = [
    *("first", "second", "subset", "nodules", "patients", "metric", "first_score", "second_score"),
    *("difference", "difference_low", "difference_high", "p"),
]


def paired(first: pd.DataFrame, second: pd.DataFrame, bootstrap: Bootstrap) -> Iterator[dict]:
    """Yield, for each metric, one model's `nodule_totals` less another's on the nodules shared."""
    first = first[first["nodule_id"].isin(second["nodule_id"])]
    if first.empty:
        return
    second = second.set_index("nodule_id").loc[first["nodule_id"]]
    # However often each model predicted a nodule, it must weigh the same on both sides.
    rescaled = (
        second[MAIN_METRICS].to_numpy() * (first["n"].to_numpy() / second["n"].to_numpy())[:, None]
    )
    second = first.assign(**dict(zip(MAIN_METRICS, rescaled.T, strict=True)))
    counts = {"nodules": len(first), "patients": first["patient_id"].nunique()}
    means = (bootstrap.means(side, MAIN_METRICS).T for side in (first, second))
    for metric, one, other in zip(MAIN_METRICS, *means, strict=True):
        if pd.notna(one[0]):
            gap, p = tested(one - other)
            scores = {"first_score": one[0], "second_score": other[0]}
            yield {
                **counts,
                "metric": metric,
                **scores,
                **estimate_columns("difference", gap),
                "p": p,
            }


def model_differences(totals: pd.DataFrame, bootstrap: Bootstrap, last: str) -> pd.DataFrame:
    """Compare every two models within each subset. The model named `last` is always second."""
    rows: list[dict] = []
    for subset, part in totals.groupby("subset"):
        models = dict(iter(part.groupby("model", sort=False)))
        for first, second in combinations(sorted(models, key=last.__eq__), 2):
            names = {"first": first, "second": second, "subset": subset}
            rows += (names | row for row in paired(models[first], models[second], bootstrap))
    return pd.DataFrame(rows, columns=DIFFERENCE_COLUMNS)


def run_differences(first: pd.DataFrame, second: pd.DataFrame, seed: int) -> Iterator[dict]:
    """Compare models of different runs, each with all its predictions of a nodule pooled.

    Both have a column `is_fixed` for the nodules that a run always held out. Those answer another
    question than the rest, so they are compared apart.
    """
    shared = first[first["nodule_id"].isin(second["nodule_id"])]
    by_second = shared["nodule_id"].isin(second.query("is_fixed")["nodule_id"])
    for sides, part in shared.groupby(shared["is_fixed"] + 2 * by_second):
        for row in paired(part, second, Bootstrap(part["patient_id"], seed)):
            yield {"subset": _HELD_OUT_BY[sides], **row}
