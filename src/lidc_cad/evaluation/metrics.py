"""Scores of predicted against assigned distributions. Both are (cases, ratings) arrays."""

import numpy as np
import pandas as pd

from lidc_cad.core.predictions import Predictions
from lidc_cad.core.scale import Scale
from lidc_cad.nodules.labels import is_mode

# Trees predict exact zeros, for which log loss is infinite.
LOG_LOSS_FLOOR = 1e-3
CALIBRATION_BINS = 10


def scored(rows: pd.DataFrame, truth: np.ndarray, scale: Scale) -> Predictions:
    """Score rows of predicted shares against the readers' (rows, levels) shares."""
    scores = case_scores(truth, rows[scale.columns].to_numpy(), scale.ordered)
    readers = {f"readers_{name}": each for name, each in zip(scale.columns, truth.T, strict=True)}
    return Predictions(rows.assign(**readers, **scores), scale)


def scored_nodules(rows: pd.DataFrame, nodules: pd.DataFrame, scale: Scale) -> Predictions:
    """Score rows that name their `nodule_id`, against a table of nodules and their shares."""
    own = nodules.set_index("nodule_id").loc[rows["nodule_id"]]
    rows = rows.assign(case="nodule", patient_id=own["patient_id"].to_numpy())
    return scored(rows, own[scale.columns].to_numpy(), scale)


def case_scores(truth: np.ndarray, predicted: np.ndarray, ordered: bool) -> dict[str, np.ndarray]:
    """Score each case. Every metric is the mean of its column; percentages run to 100."""
    # With each level's shares side by side, sums across levels are several times faster.
    truth, predicted = np.asfortranarray(truth), np.asfortranarray(predicted)
    chosen, modes = is_mode(predicted), is_mode(truth)
    mode = chosen.argmax(axis=1)
    return {
        "aucdt": 100 * (1 - distance(truth, predicted)),
        "accuracy": 100.0 * (mode == modes.argmax(axis=1)),
        "rps": rps(truth, predicted) if ordered else np.full(len(truth), np.nan),
        "log_loss": log_loss(truth, predicted),
        # Two other rules for ties, used by the audit alone.
        "accuracy_highest": 100.0
        * (chosen[:, ::-1].argmax(axis=1) == modes[:, ::-1].argmax(axis=1)),
        "accuracy_any": 100.0 * modes[np.arange(len(truth)), mode],
    }


def distance(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Jeffrey divergence over its maximum, 2 ln 2. AuCdt is exactly 1 less its mean."""
    middle = (truth + predicted) / 2
    first, second = (
        (p * np.log(np.divide(p, middle, np.ones_like(middle), where=p > 0))).sum(axis=1)
        for p in (truth, predicted)
    )
    return ((first + second) / (2 * np.log(2))).clip(0, 1)


def rps(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Ranked probability score: the mean squared gap between the cumulative distributions."""
    return np.square(np.cumsum(truth - predicted, axis=1)[:, :-1]).mean(axis=1)


def log_loss(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Cross-entropy in nats, after raising each share to the floor and normalising again."""
    floored = np.maximum(predicted, LOG_LOSS_FLOOR)
    return -(truth * np.log(floored / floored.sum(axis=1, keepdims=True))).sum(axis=1)


def reliability(truth: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    """Bin every predicted share, and set its mean beside the share of readers who agreed."""
    predicted, truth = predicted.ravel(), truth.ravel()
    bins = np.minimum(predicted * CALIBRATION_BINS + 1e-9, CALIBRATION_BINS - 1).astype(int)
    sums = pd.DataFrame(
        {"predicted": np.bincount(bins, predicted), "observed": np.bincount(bins, truth)}
    )
    counts = np.bincount(bins)
    return sums.div(counts, axis=0).assign(weight=counts / len(bins))[counts > 0]


def calibration(predictions: Predictions) -> dict[tuple, pd.DataFrame]:
    """Return the `reliability` table of each model and subset."""
    groups = predictions.by("model", "subset")
    return {key: reliability(each.truth, each.predicted) for key, each in groups.items()}


def calibration_errors(bins: dict[tuple, pd.DataFrame]) -> pd.Series:
    return pd.Series({key: calibration_error(table) for key, table in bins.items()})


def calibration_error(bins: pd.DataFrame) -> float:
    """The expected calibration error of a `reliability` table."""
    return float(((bins["predicted"] - bins["observed"]).abs() * bins["weight"]).sum())
