"""Predictions of nodules that some other model made."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from lidc_cad.core.records import Exclusion
from lidc_cad.core.scale import Scale, shares_in
from lidc_cad.errors import InputError
from lidc_cad.io.user_tables import numbers, read_user_table

MAX_MODELS = 200  # in all subsets together; every two are compared
_ROUNDING = 0.0052  # of each share, if it has two decimals


def read_predictions(
    path: Path, scale: Scale, known: Collection[str]
) -> tuple[pd.DataFrame, list[Exclusion]]:
    """Return `nodule_id`, `model`, `subset`, `repeat` and the shares. `known` are the valid ids."""
    text, shares = read_user_table(path, ["nodule_id"]), scale.columns
    text = text.rename(columns=lambda title: re.sub(r"^p_(?=\d+$)", "p", title))
    if "subset" not in text:
        text = text.rename(
            columns=dict.fromkeys(text.columns.intersection(["split", "set"])[:1], "subset")
        )
    if set(found := shares_in(text)) != set(shares):
        raise InputError(
            f"{path} needs the columns {', '.join(shares)} for {scale.name}, but has "
            f"{', '.join(found) or 'none of them'}."
        )
    of_readers = text.get("case", pd.Series("", text.index)).str.lower() == "annotation"
    reason = "prediction of one reader's annotation, not of a nodule"
    left_out = [Exclusion(f"row {number}", reason) for number in text.index[of_readers]]
    text = text[~of_readers]
    is_abroad = (text.get("subset", "") == "external") & ~text["nodule_id"].isin(known)
    reason = "prediction on another data set"
    left_out += (Exclusion(f"row {number}", reason) for number in text.index[is_abroad])
    text = text[~is_abroad]
    if text.empty:
        raise InputError(f"{path} has no predictions of nodules.")

    defaults = {"model": path.name.partition(".")[0] or "model", "subset": "all", "repeat": "1"}
    rows = text.reindex(columns=["nodule_id", *defaults])
    rows = rows.assign(**{key: value for key, value in defaults.items() if key not in text})
    rows["nodule_id"] = rows["nodule_id"].str.capitalize()
    values = numbers(path, text[shares])
    totals = values.sum(axis=1)
    faults = {
        "{nodule_id!r} is no nodule's id. Take the ids from nodules.csv": ~rows["nodule_id"].isin(
            known
        ),
        "model, subset or repeat is blank": (rows[list(defaults)] == "").any(axis=1),
        "{nodule_id} is repeated. Give one row, or a column `model` or `repeat`": rows.duplicated(
            ["nodule_id", "model", "repeat"]
        ),
        "this is not a distribution, as a share is negative": (values < 0).any(axis=1),
        "this is not a distribution, as its shares add up to {total:g}, not 1": (totals - 1).abs()
        > _ROUNDING * max(len(shares), 5),
    }
    for message, is_faulty in faults.items():
        for number in rows.index[is_faulty]:
            detail = message.format(nodule_id=rows["nodule_id"][number], total=totals[number])
            raise InputError(
                f"{path}, row {number}: {detail}. Rows with this fault: {is_faulty.sum()}."
            )
    if rows.groupby(["model", "subset"]).ngroups > MAX_MODELS:
        raise InputError(f"{path} is past the limit of {MAX_MODELS} models, over all subsets.")
    return rows.astype(str).join(values.div(totals, axis=0)), left_out
