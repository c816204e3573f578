"""A nodule's label: the share of its readers who gave each rating, and the modal rating."""

import numpy as np
import pandas as pd

from lidc_cad.core.scale import Scale

# Shares that differ by less than this are tied; sums of thirds are not exact in floating point.
_TIE = 1e-9


def votes(annotations: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Keep one annotation for each reader of each nodule, if its rating is on the scale."""
    return annotations[annotations["votes"] & annotations[scale.name].isin(scale.levels)]


def ranks(cast: pd.DataFrame, scale: Scale) -> np.ndarray:
    """Return the place of each vote's rating among the scale's levels, counted from 1."""
    return pd.Index(scale.levels).get_indexer(cast[scale.name]) + 1


def vote_counts(annotations: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Count each level's votes in the columns p1, p2, ..., for the nodules that have any."""
    cast = votes(annotations[["nodule_id", "votes", scale.name]], scale)
    nodule, ids = pd.factorize(cast["nodule_id"], sort=True)
    counts = np.zeros((len(ids), len(scale.levels)))
    np.add.at(counts, (nodule, ranks(cast, scale) - 1), 1)
    return pd.DataFrame(counts, ids.rename("nodule_id"), scale.columns)


def distributions(annotations: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Return the share of each nodule's readers who chose each level, indexed by `nodule_id`."""
    counts = vote_counts(annotations, scale)
    return counts.div(counts.sum(axis=1), axis=0)


def spreads(annotations: pd.DataFrame, scale: Scale) -> pd.Series:
    """Return the SD of each nodule's ratings or, if unordered, the share of pairs that differ.

    One vote has no spread, which is not the same as a spread of 0.
    """
    table = vote_counts(annotations, scale)
    counts, rank = table.to_numpy(), np.arange(1, len(scale.levels) + 1)
    n = counts.sum(axis=1)
    pairs = np.where(n > 1, n * (n - 1), np.nan)
    if scale.ordered:
        values = np.sqrt((n * (counts @ rank**2) - (counts @ rank) ** 2) / pairs)
    else:
        values = (n**2 - (counts**2).sum(axis=1)) / pairs
    return pd.Series(values.round(4), table.index)


def sides(shares: np.ndarray, scale: Scale, threes: str = "drop") -> tuple[np.ndarray, np.ndarray]:
    """Mark the cases that have a binary label, and those for which it is high.

    The label is the side of the scale's middle on which the median lies. `threes` says where a
    median that is exactly there goes: "low", "high", or "drop" for no label.
    """
    offsets = median_rating(shares) - scale.middle
    return (offsets != 0) | (threes != "drop"), (offsets >= 0) if threes == "high" else offsets > 0


def one_hot(ratings: np.ndarray, levels: int) -> np.ndarray:
    """Turn (n,) ratings counted from 1 into (n, levels) distributions."""
    return np.eye(levels)[np.asarray(ratings, dtype=int) - 1]


def is_mode(shares: np.ndarray) -> np.ndarray:
    """Mark every most probable rating in (n, k) distributions."""
    return shares >= shares.max(axis=1, keepdims=True) - _TIE


def modal_rating(shares: np.ndarray) -> np.ndarray:
    """Return the most probable rating, counted from 1. Ties go to the lowest.

    >>> modal_rating(np.array([[0, 0.5, 0, 0.5, 0]]))
    array([2])
    """
    return is_mode(shares).argmax(axis=1) + 1


def median_rating(shares: np.ndarray) -> np.ndarray:
    """Return the median of each distribution; for two readers, their mean."""
    cumulative = shares.cumsum(axis=1)
    return 1 + ((cumulative < 0.5 - _TIE).sum(axis=1) + (cumulative < 0.5 + _TIE).sum(axis=1)) / 2


def mean_rating(shares: np.ndarray) -> np.ndarray:
    return shares @ np.arange(1, shares.shape[1] + 1)


def nearest_rating(values: np.ndarray) -> np.ndarray:
    """Round to a rating. Like every other tie, a half goes to the lower."""
    return np.ceil(values - 0.5 - _TIE).astype(int)
