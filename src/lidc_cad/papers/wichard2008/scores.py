"""The tournament's seven measures, with intervals and paired tests for two of them."""

import numpy as np
import pandas as pd

from lidc_cad.evaluation import roc
from lidc_cad.evaluation.intervals import RESAMPLES, Bootstrap, estimate, guarded, tested
from lidc_cad.settings.model_classes import REFERENCE

RESAMPLED = ("auc", "specificity_at_95")
MEASURES = ("accuracy", "sensitivity", "specificity", "precision", "f_score", *RESAMPLED)
COUNTS = ["true_positives", "false_negatives", "false_positives", "true_negatives"]


def repeat_scores(positive: np.ndarray, p: np.ndarray) -> dict[str, float]:
    """Count the calls at a probability above one half. A ratio of no cases is NaN."""
    called = p > 0.5
    counts = np.bincount(2 * ~positive + ~called, minlength=4)
    hits, misses, alarms, passes = counts
    with np.errstate(invalid="ignore"):
        ratios = [
            (hits + passes) / counts.sum(),
            hits / (hits + misses),
            passes / (passes + alarms),
            hits / (hits + alarms),
            2 * hits / (2 * hits + alarms + misses),
        ]
    ranks = _rank_measures(positive, p, np.ones((1, len(p))))[:, 0]
    return dict(zip([*MEASURES, *COUNTS], [*ratios, *ranks, *counts], strict=True))


def score_models(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return a row for each model of one kind of training."""
    bootstrap, repeats = Bootstrap(predictions["patient_id"], seed), predictions["repeat"].nunique()
    # Repeats are resampled as well as patients, since each trained on other patients.
    draws = np.random.default_rng(seed).multinomial(repeats, [1 / repeats] * repeats, RESAMPLES)
    repeat_weights = np.vstack([np.ones(repeats), draws]).T[:, None]
    rows, resampled = {}, {}
    for model, part in predictions.groupby("model", sort=False):
        scores, ranks = [], []
        for _, each in part.groupby("repeat"):
            pair = each["positive"].to_numpy(), each["p"].to_numpy()
            scores.append(repeat_scores(*pair))
            ranks.append(_rank_measures(*pair, bootstrap.weights(each["patient_id"])))
        table = pd.DataFrame(scores)
        rows[model] = {
            **{
                f"{m}_{name}": value
                for m in MEASURES
                for name, value in (("mean", table[m].mean()), ("sd", table[m].std()))
            },
            **table[COUNTS].mean(),
        }
        with np.errstate(invalid="ignore"):  # a resample can lack a class
            means = np.nansum(ranks * repeat_weights, 0) / (
                np.isfinite(ranks) * repeat_weights
            ).sum(0)
        resampled[model] = guarded(means.T, part["patient_id"].nunique()).T

    for model, row in rows.items():
        for name, own, reference in zip(
            RESAMPLED, resampled[model], resampled[REFERENCE], strict=True
        ):
            gap, p = tested(own - reference)
            row[f"{name}_low"], row[f"{name}_high"] = estimate(own)[1:]
            row |= {
                f"{name}_gain{end}": value
                for end, value in zip(("", "_low", "_high"), gap, strict=True)
            }
            row[f"{name}_p"] = np.nan if model == REFERENCE else p
    table = pd.DataFrame(rows.values(), list(rows)).reset_index(names="model")
    return table.assign(**{f"{name}_p_holm": holm(table[f"{name}_p"]) for name in RESAMPLED})


def holm(p: pd.Series) -> pd.Series:
    """Adjust p values for how many there are, by Holm's method."""
    ranked = p.dropna().sort_values(kind="stable")
    return (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def mean_curve(predictions: pd.DataFrame, grid: np.ndarray) -> np.ndarray:
    """Return one model's sensitivity at each false positive rate, averaged over the repeats."""
    curves = (
        roc.curves(each["positive"].to_numpy(), each["p"].to_numpy(), np.ones((1, len(each))))
        for _, each in predictions.groupby("repeat")
    )
    return (
        pd.DataFrame([np.interp(grid, false[0], true[0]) for false, true in curves])
        .mean()
        .to_numpy()
    )


def _rank_measures(positive: np.ndarray, p: np.ndarray, weights: np.ndarray) -> np.ndarray:
    false, true = roc.curves(positive, p, weights)
    return np.array([np.trapezoid(true, false, axis=1), roc.specificity_at(false, true, 0.95)])
