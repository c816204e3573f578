"""Finding a column of a user's features that is the label in disguise."""

import numpy as np
import pandas as pd

from lidc_cad.nodules.labels import mean_rating, median_rating, modal_rating

# Of the image features, none has more than 0.87 with any summary of a rating, and the best model's
# held-out predictions have under 0.8 with the mean malignancy.
_WITH_THE_MEAN, _WITH_ANY_SUMMARY = 0.85, 0.95
_FEWEST = 5  # cases that must differ from the commonest value, for a match to be no accident


def gives_away(values: pd.DataFrame, shares: np.ndarray, ordered: bool) -> tuple[str, str] | None:
    """Give a column that restates the cases' (n, k) labels, and how. Give None if none does."""
    values, summaries = _varied(values), _varied(_summaries(shares))
    if values.empty or summaries.empty:
        return None
    limits = np.where(ordered & (summaries.columns == "mean"), _WITH_THE_MEAN, _WITH_ANY_SUMMARY)
    # Ranks catch any rising or falling function; the values themselves, a noisy copy of a class.
    found = np.maximum(
        _correlations(values, summaries), _correlations(values.rank(), summaries.rank())
    )
    least = np.tanh(np.arctanh(found.clip(max=1 - 1e-9)) - 3 / np.sqrt(len(values) - 3))
    column, summary = np.unravel_index((least - limits).argmax(), least.shape)
    if least[column, summary] > limits[summary]:
        how = f"has a correlation of {found[column, summary]:.2f} with the readers'"
        return values.columns[column], f"{how} {summaries.columns[summary]}"
    for name, cells in values.items():
        if cells.nunique() <= shares.shape[1] and _is_a_vote(cells, shares):
            return str(name), "always holds a rating that one of the readers gave"
    return None


def _summaries(shares: np.ndarray) -> pd.DataFrame:
    ratings, is_given = np.arange(1, shares.shape[1] + 1), shares > 0
    centres = {
        "mean": mean_rating(shares),
        "median": median_rating(shares),
        "mode": modal_rating(shares),
    }
    summaries = {
        **centres,
        "lowest rating": is_given.argmax(axis=1),
        "highest rating": -is_given[:, ::-1].argmax(axis=1),
        "spread": np.sqrt((shares * (ratings - centres["mean"][:, None]) ** 2).sum(axis=1)),
    }
    for rating in ratings:
        summaries[f"share of {rating}s"] = shares[:, rating - 1]
        summaries[f"share up to {rating}"] = shares[:, :rating].sum(axis=1)
        for name, centre in centres.items():
            for cut in (rating, rating + 0.01, rating + 0.5):
                summaries[f"{name} being at least {cut:g}"] = centre.round(6) >= cut
    return pd.DataFrame(summaries, dtype=float).round(9)


def _varied(table: pd.DataFrame) -> pd.DataFrame:
    commonest = np.array(
        [np.unique(each, return_counts=True)[1].max() for each in table.to_numpy().T]
    )
    return table.loc[:, len(table) - commonest >= _FEWEST]


def _correlations(first: pd.DataFrame, second: pd.DataFrame) -> np.ndarray:
    one, other = (((t - t.mean()) / t.std(ddof=0)).to_numpy() for t in (first, second))
    return np.nan_to_num(np.abs(one.T @ other) / len(one))


def _is_a_vote(cells: pd.Series, shares: np.ndarray) -> bool:
    """Whether each value stands for a rating of its own, which all of its cases were given."""
    always_given = pd.DataFrame(shares > 0).groupby(cells.to_numpy()).all()
    return bool(
        always_given.any(axis=1).all() and not always_given.all().any() and len(cells) >= 30
    )
