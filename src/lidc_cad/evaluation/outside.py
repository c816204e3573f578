"""Scores of predictions made elsewhere."""

import pandas as pd

from lidc_cad.core.predictions import Predictions
from lidc_cad.core.scale import Scale, shares_in
from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns, score_table
from lidc_cad.evaluation.leaderboard import mean_auc
from lidc_cad.nodules.labels import sides


def outside_scores(predictions: Predictions, seed: int) -> pd.DataFrame:
    """Return an experiment's table of scores, with the leaderboard's AUC for an ordered rating."""
    scores = score_table(predictions.patient_totals(), seed)
    if not predictions.scale.ordered:
        return scores
    bootstrap = Bootstrap(predictions.table["patient_id"], seed)
    parts = predictions.by("model", "subset").values()
    return scores.join(
        pd.DataFrame(estimate_columns("auc", estimate(mean_auc(p, bootstrap))) for p in parts)
    )


def with_prior(predictions: pd.DataFrame, nodules: pd.DataFrame) -> pd.DataFrame:
    """Add the baseline unless it is there: the mean label of the other patients predicted."""
    own = nodules[nodules["nodule_id"].isin(predictions["nodule_id"])].set_index("nodule_id")
    if "prior" in set(predictions["model"]) or own["patient_id"].nunique() < 2:
        return predictions
    shares = own[shares_in(own)]
    others = (shares.sum() - shares.groupby(own["patient_id"]).transform("sum")).clip(lower=0)
    prior = predictions[["nodule_id", "subset"]].drop_duplicates().assign(model="prior", repeat="1")
    prior = prior.join(others.div(others.sum(axis=1), axis=0), on="nodule_id")
    return pd.concat([predictions, prior], ignore_index=True)


def as_two_sides(nodules: pd.DataFrame, scale: Scale) -> tuple[pd.DataFrame, Scale]:
    """Label nodules as low or high by their median rating. Those in the middle are dropped."""
    is_sided, is_high = sides(nodules[scale.columns].to_numpy(), scale)
    rest = nodules.drop(columns=scale.columns).assign(p1=1.0 - is_high, p2=1.0 * is_high)
    return rest[is_sided], Scale(scale.name, ("low", "high"), low=("low",), high=("high",))
