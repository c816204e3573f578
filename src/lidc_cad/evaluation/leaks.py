"""Finding a column of a user's features that is the label in disguise."""

import numpy as np
import pandas as pd

from lidc_cad.core.scale import OUTCOME
from lidc_cad.errors import InputError
from lidc_cad.evaluation.training_set import TrainingSet
from lidc_cad.features import OWN
from lidc_cad.nodules.labels import mean_rating
from lidc_cad.settings.experiment import Experiment

# The best model's held-out predictions have a correlation under 0.8 with the mean malignancy, and
# no image feature follows from any label more closely than 0.9.
_WITH_THE_MEAN, _FROM_THE_LABEL = 0.85, 0.95
_FEWEST = 30  # cases, for a match to be no accident


def check_own_features(data: TrainingSet, experiment: Experiment) -> None:
    """Refuse a `feature_table` that has a column which gives the label away."""
    own = [name for name in data.feature_names if name.startswith(f"{OWN}_")]
    alone = np.ones(len(data.annotations.X))
    for cases, readers in (
        ((data.nodules, data.n_readers), (data.annotations, alone)) if own else ()
    ):
        values = pd.DataFrame(cases.X, columns=data.feature_names)[own]
        if leak := gives_away(values, cases.shares, readers, data.scale.ordered):
            raise InputError(
                f"{experiment.own_files['feature_table']}: {leak[0].removeprefix(f'{OWN}_')} gives "
                f"the label away, as it {leak[1]}. Remove it."
            )


def check_outcome_unseen(data: TrainingSet, nodules: pd.DataFrame, experiment: Experiment) -> None:
    """Refuse one that gives the outcome away. `nodules` has a `nodule_id` and its `outcome`."""
    own = [name for name in data.feature_names if name.startswith(f"{OWN}_")]
    outcomes = (
        data.nodules.ids["nodule_id"].map(nodules.groupby("nodule_id")[OUTCOME].first()).dropna()
    )
    values = pd.DataFrame(data.nodules.X, columns=data.feature_names).loc[outcomes.index, own]
    shares = pd.get_dummies(outcomes).to_numpy(float)
    if own and (leak := gives_away(values, shares, np.ones(len(values)), ordered=True)):
        raise InputError(
            f"{experiment.own_files['feature_table']}: {leak[0].removeprefix(f'{OWN}_')} gives the "
            "outcome away. Remove it."
        )


def gives_away(
    values: pd.DataFrame, shares: np.ndarray, readers: np.ndarray, ordered: bool
) -> tuple[str, str] | None:
    """Return a column that restates the cases' labels, and how it does. Give None if none does.

    `shares` is (cases, ratings), and `readers` has each case's number of votes.
    """
    if len(values) < _FEWEST:
        return None
    votes = np.rint(shares * readers[:, None])
    panel = pd.Series(np.unique(votes, axis=0, return_inverse=True)[1].ravel(), values.index)
    is_shared = panel.duplicated(keep=False)  # a panel that occurs once would explain anything
    mean = pd.Series(mean_rating(shares), values.index)
    # Ranks catch any rising or falling function; the values themselves, a noisy copy of a class.
    for table, truth in ((values, mean), (values.rank(), mean.rank())):
        if is_shared.sum() - panel[is_shared].nunique() >= _FEWEST:
            explained = _explained(table[is_shared], panel[is_shared])
            for name in _surely_above(explained, _FROM_THE_LABEL, is_shared.sum()):
                return name, "follows from the readers' votes"
        with np.errstate(all="ignore"):  # a constant has no correlation
            correlations = table.corrwith(truth).abs()
        for name in _surely_above(correlations * ordered, _WITH_THE_MEAN, len(table)):
            return name, f"has a correlation of {correlations[name]:.2f} with the mean rating"
    for name in values.columns[values.nunique() <= shares.shape[1]]:
        always_given = pd.DataFrame(shares > 0).groupby(values[name].to_numpy()).all()
        if always_given.any(axis=1).all() and not always_given.all().any():
            return name, "always stands for a rating that one of the readers gave"
    return None


def _explained(table: pd.DataFrame, groups: pd.Series) -> pd.Series:
    """Return each column's correlation ratio, which is 1 if it is constant within each group."""
    residuals = table - table.groupby(groups).transform("mean")
    within = (residuals**2).sum() / (len(table) - groups.nunique())
    is_varied = (table != table.median()).sum() >= 5
    return np.sqrt((1 - within / table.var()).clip(lower=0)).where(is_varied)


def _surely_above(correlations: pd.Series, limit: float, cases: int) -> list[str]:
    """Name those that pass the limit by three standard errors."""
    least = np.tanh(np.arctanh(correlations.clip(upper=1 - 1e-9)) - 3 / np.sqrt(cases - 3))
    return list(least.index[least > limit])
