"""Finding the columns of a user's table that must not be features."""

import numpy as np
import pandas as pd

from lidc_cad.evaluation import roc

MOST_CATEGORIES = 50
GIVES_AWAY_AUC = 0.98
_CHANCE = 1e-9  # of so many rows all having one outcome


def unusable(column: pd.Series) -> str | None:
    """Say why no model could learn from a column."""
    if column.nunique() < 2:
        return "it has fewer than two different values"
    if not _is_number(column) and column.nunique() > min(
        MOST_CATEGORIES, max(column.count() / 4, 2)
    ):
        example = column[pd.to_numeric(column, errors="coerce").isna()].dropna().iloc[0]
        return (
            f"it has {column.nunique():,} different values such as {example!r}, "
            "which are not numbers, and too many for categories"
        )
    return None


def suspicious(column: pd.Series, positive: np.ndarray) -> str | None:
    """Say why a column seems to be an id, or to give the outcome away."""
    known = column.dropna()
    is_counter = (
        _is_number(column) and len(known) >= 20 and known.is_unique and (known % 1 == 0).all()
    )
    if is_counter and (
        known.is_monotonic_increasing or np.ptp(known) < 1.5 * len(known) or known.min() >= 10**5
    ):
        return "its whole numbers are all different, like an id's"

    outcomes = pd.Series(positive, column.index)
    if _is_number(column) and column.nunique() > 10:
        scores = column.fillna(column.median())
    else:
        scores = outcomes.groupby(column, dropna=False).transform("mean")
    area = roc.auc(positive, scores.to_numpy(float), np.ones((1, len(column))))[0]
    if max(area, 1 - area) >= GIVES_AWAY_AUC:
        return f"alone it gives the outcome away, with an AUC of {max(area, 1 - area):.3f}"
    commonest = column.mode().tolist()[0]
    kinds = {
        "lack it": column.isna(),
        "have it": column.notna(),
        f"are not {commonest!r}": column.notna() & (column != commonest),
    }
    if not _is_number(column) or column.nunique() <= 10:
        kinds |= {f"are {value!r}": column == value for value in known.unique().tolist()}
    for kind, rows in kinds.items():
        alike = outcomes == outcomes[rows].iloc[0] if rows.any() else outcomes
        is_telling = rows.sum() >= alike.sum() / 3 and alike.mean() ** rows.sum() < _CHANCE
        if is_telling and alike[rows].all():
            return f"it gives the outcome away, as the {rows.sum():,} rows that {kind} share one"
    return None


def _is_number(column: pd.Series) -> bool:
    return bool(pd.api.types.is_float_dtype(column))
