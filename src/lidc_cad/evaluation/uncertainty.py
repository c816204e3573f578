"""How far one model's held-out predictions can be trusted. Each function takes `Outcomes`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.evaluation import conformal
from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns, weighted_means
from lidc_cad.nodules.labels import median_rating


class Outcomes(NamedTuple):
    """A row for each held-out prediction."""

    patients: pd.Series
    truth: np.ndarray
    predicted: np.ndarray
    n_readers: np.ndarray
    threshold: np.ndarray
    bootstrap: Bootstrap

    @property
    def ratings(self) -> np.ndarray:
        return np.arange(1, self.truth.shape[1] + 1)

    def mean(self, values: np.ndarray, weight: np.ndarray | float = 1.0) -> dict[str, float]:
        """Return the weighted mean with its interval, summing by patient first to save memory."""
        weight = np.broadcast_to(weight, len(values))
        totals = (
            pd.DataFrame({"sum": values * weight, "n": weight})
            .groupby(self.patients.to_numpy())
            .sum()
        )
        result = self.bootstrap.score(totals.reset_index(names="patient_id"), "sum")
        return estimate_columns("value", result)


def conformal_sets(outcomes: Outcomes) -> pd.DataFrame:
    chosen = conformal.sets(outcomes.predicted, outcomes.threshold)
    covered = 100 * (outcomes.truth * chosen).sum(axis=1)
    rows = {
        "coverage, %": outcomes.mean(covered),
        "ratings in a set": outcomes.mean(chosen.sum(axis=1)),
    }
    for count in np.unique(outcomes.n_readers):
        rows[f"coverage with {count} reader{'s' * int(count > 1)}, %"] = outcomes.mean(
            covered, outcomes.n_readers == count
        )
    return _table(rows)


def spreads(outcomes: Outcomes) -> pd.DataFrame:
    """Return the predicted and the readers' variance, for nodules with two or more readers."""
    n, ratings = outcomes.n_readers, outcomes.ratings

    def variance(shares: np.ndarray) -> np.ndarray:
        return (shares @ ratings**2 - (shares @ ratings) ** 2).round(9)

    table = {
        "patient_id": outcomes.patients.to_numpy(),
        "predicted": variance(outcomes.predicted),
        "observed": variance(outcomes.truth) * n / np.maximum(n - 1, 1),
    }
    return pd.DataFrame(table)[n > 1]


def spread_correlation(outcomes: Outcomes) -> pd.DataFrame:
    """Spearman's correlation of the two spreads. Ranks are those of the whole sample."""
    table = spreads(outcomes)
    x, y = (table[name].rank().to_numpy() for name in ("predicted", "observed"))
    terms = pd.DataFrame({"x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y})
    groups = terms.groupby(table["patient_id"].to_numpy())
    weights = outcomes.bootstrap.weights(groups.size().index.to_series()) * groups.size().to_numpy()
    x, y, xx, yy, xy = (weighted_means(column, weights) for column in groups.mean().to_numpy().T)
    with np.errstate(invalid="ignore", divide="ignore"):
        rho = (xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y))
    return _table({"Spearman's correlation": estimate_columns("value", estimate(rho))})


def against_a_reader(outcomes: Outcomes) -> pd.DataFrame:
    """Hold out each reader in turn, and give the mean absolute error of three guesses at them."""
    truth, n, ratings = outcomes.truth, outcomes.n_readers[:, None], outcomes.ratings
    gaps = np.abs(np.subtract.outer(ratings, ratings))
    errors = {
        name: np.zeros(len(truth))
        for name in ("the model's median", "another reader", "the other readers' median")
    }
    for rating, held_out, share in zip(ratings, np.eye(len(ratings)), truth.T, strict=True):
        others = (truth * n - held_out).clip(0) / np.maximum(n - 1, 1)
        errors["the model's median"] += share * np.abs(median_rating(outcomes.predicted) - rating)
        errors["another reader"] += share * (others @ gaps[rating - 1])
        errors["the other readers' median"] += share * np.abs(median_rating(others) - rating)
    errors["the model less the other readers"] = (
        errors["the model's median"] - errors["the other readers' median"]
    )
    return _table(
        {name: outcomes.mean(error, outcomes.n_readers > 1) for name, error in errors.items()}
    )


def _table(rows: dict[str, dict[str, float]]) -> pd.DataFrame:
    return pd.DataFrame(rows).T.reset_index(names="measure")
