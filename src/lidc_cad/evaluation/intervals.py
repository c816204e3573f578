"""95% intervals and paired tests, by resampling patients.

A patient's predictions, from every repeat, enter or leave a resample together. The spread of a
score over the repeats is no interval: they share their nodules.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.predictions import METRICS

RESAMPLES = 2000
FEWEST_PATIENTS = 20  # with fewer, the intervals would be too narrow, and none is given


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Bootstrap:
    """Resamples of some patients. All its results use the same ones, so any two are paired."""

    def __init__(self, patients: Iterable[str], seed: int) -> None:
        self._patients = pd.Index(sorted(set(map(str, patients))))
        self._weights = _resamples(len(self._patients), seed)

    def sums(self, patients: Iterable[str], values: np.ndarray) -> np.ndarray:
        """Add up (rows, columns) values over the sample itself, and then over each resample."""
        totals, places = (
            np.zeros((len(self._patients), values.shape[1])),
            self._patients.get_indexer(patients),
        )
        np.add.at(totals, places, values)
        return guarded(self._weights @ totals, len(set(places.tolist())))

    def means(self, rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
        """Average columns of totals over the sample, and then over each resample.

        Each row has a `patient_id`, and in `n` the number of cases that it adds up.
        """
        sums = self.sums(rows["patient_id"], rows[[*columns, "n"]].to_numpy(float))
        return sums[:, :-1] / np.where(sums[:, -1:] > 0, sums[:, -1:], np.nan)

    def score(self, totals: pd.DataFrame, metric: str) -> Estimate:
        return estimate(self.means(totals, [metric])[:, 0])

    def difference(
        self, totals: pd.DataFrame, baseline: pd.DataFrame, metric: str
    ) -> tuple[Estimate, float]:
        """Return `totals` less `baseline`, and the two-sided p value for no difference."""
        return tested((self.means(totals, [metric]) - self.means(baseline, [metric]))[:, 0])

    def weights(self, patients: pd.Series) -> np.ndarray:
        """Return how often each row is in the sample itself, and then in each resample."""
        return self._weights[:, self._patients.get_indexer(patients)]


def guarded(resampled: np.ndarray, patients: int) -> np.ndarray:
    """Blank the resamples of a statistic that rests on too few patients."""
    resampled[1:] = resampled[1:] if patients >= FEWEST_PATIENTS else np.nan
    return resampled


@lru_cache(maxsize=4)
def _resamples(count: int, seed: int) -> np.ndarray:
    draws = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
    return np.vstack([np.ones(count), draws])  # the sample itself comes first


def score_table(totals: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return a row for each model and subset, with every metric and its interval."""
    bootstrap = Bootstrap(totals["patient_id"], seed)
    rows = []
    for (model, case, subset), part in totals.groupby(["model", "case", "subset"], sort=False):
        row = {"model": model, "case": case, "subset": subset, "predictions": part["n"].sum()}
        for metric, means in zip(METRICS, bootstrap.means(part, list(METRICS)).T, strict=True):
            # Against one reader, only accuracy means what it means against the panel.
            if case == "nodule" or metric.startswith("accuracy"):
                row |= estimate_columns(metric, estimate(means))
        rows.append(row)
    return pd.DataFrame(rows)


def estimate_columns(name: str, result: Estimate) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), result, strict=True))


def estimate(means: np.ndarray) -> Estimate:
    """Sum up a statistic of the sample, followed by that of each resample."""
    resampled = means[1:][~np.isnan(means[1:])]
    if np.isnan(means[0]) or not len(resampled):
        return Estimate(float(means[0]), np.nan, np.nan)
    return Estimate(float(means[0]), *np.percentile(resampled, [2.5, 97.5]).tolist())


def tested(gaps: np.ndarray) -> tuple[Estimate, float]:
    """Return the `estimate` of a difference, and the two-sided p value for there being none."""
    resampled = gaps[1:][np.isfinite(gaps[1:])]
    if not len(resampled):
        return estimate(gaps), np.nan
    rarer_side = min((resampled <= 0).sum(), (resampled >= 0).sum())
    return estimate(gaps), min(1.0, 2 * (rarer_side + 1) / (len(resampled) + 1))


def weighted_means(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the mean under each row of `weights`; NaN where a row has none."""
    totals = weights.sum(axis=1)
    return weights @ values / np.where(totals > 0, totals, np.nan)
