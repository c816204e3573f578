"""Predictions of nodules that some other model made."""

import re
from pathlib import Path

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Exclusion
from lidc_cad.core.scale import Scale, shares_in
from lidc_cad.datasets.matching import nodules_at
from lidc_cad.errors import InputError
from lidc_cad.io.user_tables import number, numbers, read_user_table
from lidc_cad.runtime.messages import log

PROBABILITY = "probability"  # of a high rating
_ONE_SHARE = [PROBABILITY, "p", "p_high", "prob"]
MAX_MODELS = 200  # in all subsets together; every two are compared
_ROUNDING = 0.0052  # of each share, if it has two decimals


def read_predictions(
    path: Path, scale: Scale, dataset: Dataset
) -> tuple[pd.DataFrame, list[Exclusion]]:
    """Return `nodule_id`, `model`, `subset`, `repeat`, and the shares or one `probability`."""
    text, shares = read_user_table(path, ["nodule_id", "mean_rating"]), scale.columns
    known, is_predicted = dataset.nodules["nodule_id"], {"mean_rating", "notice"} <= set(text)
    text, left_out = _matched(path, text, dataset) if is_predicted else (text, [])
    if "nodule_id" not in text:
        raise InputError(f"{path} has no column titled nodule_id.")
    text = text.rename(columns=lambda title: re.sub(r"^p_(?=\d+$)", "p", title))
    if "subset" not in text:
        text = text.rename(
            columns=dict.fromkeys(text.columns.intersection(["split", "set"])[:1], "subset")
        )
    found = shares_in(text) or list(text.columns.intersection(_ONE_SHARE)[:1])
    if is_one := found[:1] != shares_in(found)[:1] and scale.ordered:
        shares = found
    if set(found) != set(shares):
        raise InputError(
            f"{path} needs the columns {', '.join(shares)} for {scale.name}"
            f"{', or one titled probability' * scale.ordered}, but has "
            f"{', '.join(found) or 'none of them'}."
        )
    of_readers = text.get("case", pd.Series("", text.index)).str.lower() == "annotation"
    reason = "prediction of one reader's annotation, not of a nodule"
    left_out += (Exclusion(f"row {row}", reason) for row in text.index[of_readers])
    text = text[~of_readers]
    is_abroad = (text.get("subset", "") == "external") & ~text["nodule_id"].isin(known)
    reason = "prediction on another data set"
    left_out += (Exclusion(f"row {row}", reason) for row in text.index[is_abroad])
    text = text[~is_abroad]
    if text.empty:
        raise InputError(f"{path} has no predictions of nodules.")

    defaults = {"model": path.name.partition(".")[0] or "model", "subset": "all", "repeat": "1"}
    rows = text.reindex(columns=["nodule_id", *defaults])
    rows = rows.assign(**{key: value for key, value in defaults.items() if key not in text})
    rows["nodule_id"] = rows["nodule_id"].str.capitalize()
    values = numbers(path, text[shares])
    if is_one:
        values = pd.DataFrame({"rest": 1 - values[shares[0]], PROBABILITY: values[shares[0]]})
    if is_predicted:  # a sheet has a row for each reader's mask
        values = values.groupby([rows[key] for key in rows]).transform("mean")[~rows.duplicated()]
        rows = rows.loc[values.index]
    totals = values.sum(axis=1)
    faults = {
        "{nodule_id!r} is no nodule's id. Take the ids from nodules.csv, or give --dataset": ~rows[
            "nodule_id"
        ].isin(known),
        "model, subset or repeat is blank": (rows[list(defaults)] == "").any(axis=1),
        "{nodule_id} is repeated. Give one row, or a column `model` or `repeat`": rows.duplicated(
            ["nodule_id", "model", "repeat"]
        ),
        "a probability must be from 0 to 1"
        if is_one
        else "this is not a distribution, as a share is negative": (values < 0).any(axis=1),
        "this is not a distribution, as its shares add up to {total:g}, not 1": (totals - 1).abs()
        > _ROUNDING * max(len(shares), 5),
    }
    for message, is_faulty in faults.items():
        for row in rows.index[is_faulty]:
            detail = message.format(nodule_id=rows["nodule_id"][row], total=totals[row])
            raise InputError(
                f"{path}, row {row}: {detail}. Rows with this fault: {is_faulty.sum()}."
            )
    if rows.groupby(["model", "subset"]).ngroups > MAX_MODELS:
        raise InputError(f"{path} is past the limit of {MAX_MODELS} models, over all subsets.")
    return rows.astype(str).join(values.div(totals, axis=0)), left_out


def _matched(
    path: Path, text: pd.DataFrame, dataset: Dataset
) -> tuple[pd.DataFrame, list[Exclusion]]:
    """Keep the rows of a table from `predict` that were predicted, and say which nodule each is."""
    has_failed = text["p1"] == ""
    left_out = [Exclusion(f"row {row}", "it was not predicted") for row in text.index[has_failed]]
    text = text[~has_failed]
    # A sheet may have had ids of its own.
    if "nodule_id" not in text or not text["nodule_id"].isin(dataset.nodules["nodule_id"]).any():
        places = text.reindex(columns=["x", "y", "z", "centroid_x", "centroid_y"], fill_value="")
        places = places.map(lambda cell: number(cell.replace(",", ".")))
        names = text.reindex(columns=["patient", "series_uid", "image"], fill_value="")
        text = text.assign(nodule_id=nodules_at(dataset, names.join(places)))
    is_lost = text["nodule_id"] == ""
    left_out += (
        Exclusion(f"row {row}", f"no nodule of {dataset.name} is at its place")
        for row in text.index[is_lost]
    )
    if is_lost.all():
        raise InputError(f"{path} has no prediction of a nodule of {dataset.name}.")
    if seen := (text["in_training"][~is_lost].str.lower() == "true").sum():
        log.warning(
            "WARNING: predictions of scans that the model was trained on: %d. Their "
            "scores are no test of it",
            seen,
        )
    return text[~is_lost], left_out
