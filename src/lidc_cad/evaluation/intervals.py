"""95% intervals and paired tests, by resampling patients.

A patient's predictions, from every repeat, enter or leave a resample together. The spread of a
score over the repeats is no interval: they share their nodules.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.evaluation.metrics import METRICS

RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def patient_totals(predictions: pd.DataFrame) -> pd.DataFrame:
    """Sum the scores by model, subset and patient; `n` counts the predictions."""
    groups = predictions.groupby(["model", "case", "subset", "patient_id"], sort=False)
    return groups[list(METRICS)].sum(min_count=1).assign(n=groups.size()).reset_index()


class Bootstrap:
    """Scores of `patient_totals`. All use the same resamples, so any two are paired."""

    def __init__(self, patients: pd.Series, seed: int) -> None:
        self._patients = np.unique(patients.to_numpy(str))
        count = len(self._patients)
        draws = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
        self._weights = np.vstack([np.ones(count), draws])  # the sample itself comes first

    def score(self, totals: pd.DataFrame, metric: str) -> Estimate:
        return estimate(self._means(totals, metric))

    def difference(
        self, totals: pd.DataFrame, baseline: pd.DataFrame, metric: str
    ) -> tuple[Estimate, float]:
        """Give `totals` less `baseline`, and the two-sided p value for no difference."""
        return tested(self._means(totals, metric) - self._means(baseline, metric))

    def weights(self, patients: pd.Series) -> np.ndarray:
        """Give how often each row is in the sample itself, and then in each resample."""
        return self._weights[:, self._patients.searchsorted(patients.to_numpy(str))]

    def _means(self, totals: pd.DataFrame, metric: str) -> np.ndarray:
        aligned = totals.set_index("patient_id")[[metric, "n"]].reindex(
            self._patients, fill_value=0
        )
        sums, counts = (self._weights @ aligned.to_numpy(float)).T
        return sums / np.where(counts > 0, counts, np.nan)


def score_table(totals: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Give a row for each model and subset, with every metric and its interval."""
    bootstrap = Bootstrap(totals["patient_id"], seed)
    rows = []
    for (model, case, subset), part in totals.groupby(["model", "case", "subset"], sort=False):
        row = {"model": model, "case": case, "subset": subset, "predictions": part["n"].sum()}
        for metric in METRICS:
            # Against one reader, only accuracy means what it means against the panel.
            if case == "nodule" or metric.startswith("accuracy"):
                row |= estimate_columns(metric, bootstrap.score(part, metric))
        rows.append(row)
    return pd.DataFrame(rows)


def estimate_columns(name: str, result: Estimate) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), result, strict=True))


def estimate(means: np.ndarray) -> Estimate:
    """Sum up a statistic of the sample, followed by that of each resample."""
    if np.isnan(means[0]):
        return Estimate(np.nan, np.nan, np.nan)
    return Estimate(float(means[0]), *np.nanpercentile(means[1:], [2.5, 97.5]).tolist())


def tested(gaps: np.ndarray) -> tuple[Estimate, float]:
    """Give the `estimate` of a difference, and the two-sided p value for there being none."""
    resampled = gaps[1:][np.isfinite(gaps[1:])]
    rarer_side = min((resampled <= 0).sum(), (resampled >= 0).sum())
    return estimate(gaps), min(1.0, 2 * (rarer_side + 1) / (len(resampled) + 1))


def weighted_means(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give the mean under each row of `weights`; NaN where a row has none."""
    totals = weights.sum(axis=1)
    return weights @ values / np.where(totals > 0, totals, np.nan)
