"""Every model's scores, with its AUC and its paired difference from the lead model."""

import numpy as np
import pandas as pd

from lidc_cad.evaluation import roc
from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns, score_table


def leaderboard(
    predictions: pd.DataFrame,
    cohort: pd.DataFrame,
    totals: pd.DataFrame,
    lead: str,
    metric: str,
    seed: int,
) -> pd.DataFrame:
    """Give a row for each held-out subset and model of nodules, best first by `metric`."""
    bootstrap = Bootstrap(totals["patient_id"], seed)
    parts = dict(iter(totals.groupby(["model", "subset"])))
    nodules = cohort.set_index("nodule_id")
    shares = list(nodules.filter(regex=r"^p\d$"))
    medians = pd.Series(roc.median_rating(nodules[shares].to_numpy()), nodules.index)

    def auc(rows: pd.DataFrame) -> np.ndarray:
        rows = rows[rows["nodule_id"].map(medians) != 3]
        weights = bootstrap.weights(rows["nodule_id"].map(nodules["patient_id"]))
        high = (rows["nodule_id"].map(medians) > 3).to_numpy()
        return roc.auc(high, roc.odds_of_high(rows[shares].to_numpy()), weights)

    extras = []
    for (model, subset), rows in predictions.query("case == 'nodule'").groupby(["model", "subset"]):
        gap, p = bootstrap.difference(parts[model, subset], parts[lead, subset], metric)
        areas = np.mean([auc(repeat) for _, repeat in rows.groupby("repeat")], axis=0)
        extras.append(
            {
                "model": model,
                "subset": subset,
                **estimate_columns("auc", estimate(areas if metric == "rps" else areas * np.nan)),
                **estimate_columns("behind_lead", gap),
                "p": p,
            }
        )
    return (
        score_table(totals, seed)
        .merge(pd.DataFrame(extras))
        .sort_values(["subset", metric], kind="stable")
    )
