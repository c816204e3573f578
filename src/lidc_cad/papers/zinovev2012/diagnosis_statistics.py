"""Model, radiologists and size against the diagnosis, and the paper's two claims about it.

Tables here have a row for each nodule or patient, with `malignant` and a column for each source.
"""

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from lidc_cad.core.scale import share_columns
from lidc_cad.evaluation import roc
from lidc_cad.evaluation.intervals import (
    Bootstrap,
    estimate,
    estimate_columns,
    tested,
    weighted_means,
)
from lidc_cad.papers.zinovev2012.classes import class_shares

SOURCES = ("model", "radiologists", "size")
_RATINGS = np.arange(1, 6)


def suspicion(nodules: pd.DataFrame) -> pd.DataFrame:
    """Score nodules of known diagnosis by the model's and the readers' mean rating, and by size.

    Where a patient has several, the most suspicious by each source stands for the patient.
    """
    known = nodules[nodules["diagnosis"] != "indeterminate"]
    scores = {
        "malignant": known["diagnosis"] == "malignant",
        "model": (known[share_columns(5)] @ _RATINGS).round(9),  # so that equal shares tie
        "radiologists": (known[[f"readers_{name}" for name in share_columns(5)]] @ _RATINGS).round(
            9
        ),
        "size": known.get("diameter", np.nan),
        "model_calls": known["model"] == "malignant",
        "radiologists_call": known["radiologists"] == "malignant",
    }
    return pd.DataFrame(scores).groupby(known["patient_id"]).max().reset_index()


def areas(cases: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return each source's AUC, and the paired difference of each two."""
    weights, positive = (
        Bootstrap(cases["patient_id"], seed).weights(cases["patient_id"]),
        cases["malignant"].to_numpy(),
    )
    area = {name: roc.auc(positive, cases[name].to_numpy(), weights) for name in SOURCES}
    rows = [
        {"measure": name, **estimate_columns("value", estimate(area[name]))} for name in SOURCES
    ]
    for first, second in (("model", "radiologists"), ("model", "size"), ("radiologists", "size")):
        gap, p = tested(area[first] - area[second])
        rows.append({"measure": f"{first} less {second}", **estimate_columns("value", gap), "p": p})
    return pd.DataFrame(rows).assign(malignant=positive.sum(), benign=(~positive).sum())


def false_positives(cases: pd.DataFrame) -> dict[str, float]:
    """Count the benign cases that each calls malignant, with McNemar's exact test."""
    benign = cases[~cases["malignant"]]
    model, readers = benign["model_calls"], benign["radiologists_call"]
    only_model, discordant = int((model & ~readers).sum()), int((model != readers).sum())
    p = binomtest(only_model, discordant).pvalue if discordant else 1.0
    return {"cases": len(benign), "first": model.sum(), "second": readers.sum(), "p": p}


def confidence(nodules: pd.DataFrame, reference: str, seed: int) -> dict[str, float]:
    """Compare the model's confidence where its class differs from `reference` and where not."""
    if nodules.empty:
        return {"cases": 0, "first": np.nan, "second": np.nan, "p": np.nan}
    sure = class_shares(nodules[share_columns(5)].to_numpy()).max(axis=1)
    weights = Bootstrap(nodules["patient_id"], seed).weights(nodules["patient_id"])
    wrong = (nodules["model"] != nodules[reference]).to_numpy()
    when_wrong, when_right = (weighted_means(sure, weights * side) for side in (wrong, ~wrong))
    _, p = tested(when_wrong - when_right)
    return {"cases": len(nodules), "first": when_wrong[0], "second": when_right[0], "p": p}
