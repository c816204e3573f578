"""Every model's scores, with its AUC and its paired difference from the lead model."""

import numpy as np
import pandas as pd

from lidc_cad.core.predictions import Predictions
from lidc_cad.evaluation import roc
from lidc_cad.evaluation.intervals import (
    Bootstrap,
    estimate,
    estimate_columns,
    guarded,
    score_table,
    tested,
)
from lidc_cad.nodules.labels import sides


def leaderboard(predictions: Predictions, lead: str, seed: int) -> pd.DataFrame:
    """Return a row for each held-out subset and model of nodules, best first by proper score."""
    totals, metric = predictions.patient_totals(), predictions.scale.proper_score
    bootstrap = Bootstrap(totals["patient_id"], seed)
    parts = dict(iter(totals.groupby(["model", "subset"])))
    groups = predictions.held_out.where(case="nodule").by("model", "subset")
    areas = {key: mean_auc(each, bootstrap) for key, each in groups.items()}
    extras = []
    for model, subset in areas:
        gap, p = bootstrap.difference(parts[model, subset], parts[lead, subset], metric)
        auc_gap, auc_p = tested(areas[model, subset] - areas[lead, subset])
        extras.append(
            {
                "model": model,
                "subset": subset,
                **estimate_columns("auc", estimate(areas[model, subset])),
                **estimate_columns("behind_lead", gap),
                "p": p,
                **estimate_columns("auc_less_lead", auc_gap),
                "auc_p": auc_p,
            }
        )
    return (
        score_table(totals, seed)
        .merge(pd.DataFrame(extras))
        .sort_values(["subset", metric], kind="stable")
    )


def mean_auc(predictions: Predictions, bootstrap: Bootstrap) -> np.ndarray:
    """Return the AUC for a high median rating against a low one, averaged over the repeats."""
    scale, areas = predictions.scale, []
    if not scale.ordered:
        return np.full(1, np.nan)
    for each in predictions.by("repeat").values():
        sided, is_high = sides(each.truth, scale)
        odds = roc.odds_of_high(each.predicted[sided], scale)
        areas.append(
            roc.auc(is_high[sided], odds, bootstrap.weights(each.table["patient_id"][sided]))
        )
    return guarded(np.mean(areas, axis=0), predictions.table["patient_id"].nunique())
