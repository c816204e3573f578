"""Ensembles of the models that learn from distributions: stacked, and active."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from scipy.stats import entropy
from sklearn.utils import check_random_state

from lidc_cad.models import estimator_of
from lidc_cad.models.base import DistributionClassifier, fitted
from lidc_cad.models.inner_folds import inner_folds
from lidc_cad.settings.model_types import check_members


class _Ensemble(DistributionClassifier):
    members: Sequence[str]
    random_state: int | None
    members_: list[DistributionClassifier]
    weights_: np.ndarray

    saved: ClassVar = {"members": "members_", "weights": "weights_"}

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions for (n, features) values."""
        opinions = _opinions(self._read_rows(X), self.members_)
        return np.tensordot(self.weights_, opinions, axes=1)

    def _cases(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[np.ndarray, ...]:
        values, shares = self._read_training_data(X, y)
        check_members(self.members)
        if shares.shape[1] == 1:
            raise ValueError("An ensemble needs more than one class.")
        return values, shares, np.arange(len(values)) if groups is None else np.asarray(groups)

    def _fit_members(self, cases: Sequence[np.ndarray], rows: Any) -> list[DistributionClassifier]:
        X, y, groups = (array[rows] for array in cases)
        return [
            fitted(estimator_of(name)(), X, y, groups, self.random_state) for name in self.members
        ]


class StackedClassifier(_Ensemble):
    """A weighted mean of its members, with the weights that give the least RPS out of fold.

    Parameters
    ----------
    members : types of model, such as "bdt", "forest", "svm", "ordinal" and "kernel"
        Each has its default settings.
    folds : int
        The inner folds.
    random_state : int or None

    Attributes
    ----------
    weights_ : (members,) array
    out_of_fold_ : (n, k) array
        The training cases' predictions by members that had not seen them.

    Examples
    --------
    >>> X = [[size] for size in range(40)]
    >>> y = [[0.75, 0.25, 0]] * 20 + [[0, 0.25, 0.75]] * 20
    >>> StackedClassifier(["bdt", "ordinal"], random_state=0).fit(X, y).predict([[5], [35]])
    array([0, 2])
    """

    def __init__(
        self,
        members: Sequence[str] = ("forest", "svm", "ordinal", "kernel"),
        folds: int = 3,
        random_state: int | None = None,
    ) -> None:
        self.members = members
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions.

        Rows with the same value in the (n,) `groups` stay together in the inner folds.
        """
        values, shares, groups = cases = self._cases(X, y, groups)
        opinions = np.full((len(self.members), *shares.shape), 1 / shares.shape[1])
        for held_out in inner_folds(len(values), groups, self.folds, self.random_state):
            opinions[:, held_out] = _opinions(values[held_out], self._fit_members(cases, ~held_out))
        errors = (opinions - shares).cumsum(axis=2).reshape(len(opinions), -1).T / np.sqrt(
            shares.size
        )
        # Least squares with weights that sum to 1: any weight on that last row gives the same mix.
        weights, _ = nnls(
            np.vstack([errors, np.ones(len(opinions))]), np.append(np.zeros(len(errors)), 1)
        )
        self.weights_ = weights / weights.sum()
        self.out_of_fold_ = np.tensordot(self.weights_, opinions, axes=1)
        self.members_ = self._fit_members(cases, slice(None))
        return self


class ActiveEnsembleClassifier(_Ensemble):
    """A committee that looks only at the labels it asks for: those of the cases it most disputes.

    Parameters
    ----------
    members : types of model, such as "bdt", "forest", "svm", "ordinal" and "kernel"
        They have equal weights.
    budget : int
        How many labels it may ask for.
    batch : int
        How many it asks for at a time. The first batch is random.
    strategy : "disagreement" or "random"
    random_state : int or None

    Attributes
    ----------
    picked_ : array
        The training rows whose labels were used, in the order asked for.

    Examples
    --------
    >>> X = [[size] for size in range(40)]
    >>> y = [[0.75, 0.25, 0]] * 20 + [[0, 0.25, 0.75]] * 20
    >>> committee = ActiveEnsembleClassifier(["bdt", "ordinal"], 20, 10, random_state=0).fit(X, y)
    >>> len(committee.picked_), committee.predict([[5], [35]])
    (20, array([0, 2]))
    """

    def __init__(
        self,
        members: Sequence[str] = ("forest", "svm", "ordinal"),
        budget: int = 500,
        batch: int = 50,
        strategy: str = "disagreement",
        random_state: int | None = None,
    ) -> None:
        self.members = members
        self.budget = budget
        self.batch = batch
        self.strategy = strategy
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions."""
        for _ in self.rounds(X, y, groups):
            pass
        return self

    def rounds(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Iterator[int]:
        """Fit batch by batch, yielding the number of labels used; it can predict after each."""
        if self.strategy not in ("disagreement", "random") or min(self.budget, self.batch) < 1:
            raise ValueError(
                "strategy must be 'disagreement' or 'random'; budget and batch, positive."
            )
        values, *_ = cases = self._cases(X, y, groups)
        queue = check_random_state(self.random_state).permutation(len(values))
        self.weights_ = np.full(len(self.members), 1 / len(self.members))
        used, budget = 0, min(self.budget, len(values))
        while used < budget:
            if used and self.strategy == "disagreement":
                queue[used:] = queue[used:][self._most_disputed(values[queue[used:]])]
            used = min(used + self.batch, budget)
            self.picked_ = queue[:used].copy()
            self.members_ = self._fit_members(cases, self.picked_)
            yield used

    def suggest(self, X: ArrayLike) -> np.ndarray:
        """Order unlabelled rows by how much it would like their labels."""
        return self._most_disputed(self._read_rows(X))

    def _most_disputed(self, rows: np.ndarray) -> np.ndarray:
        """Sort by the members' Jensen-Shannon divergence."""
        opinions = _opinions(rows, self.members_)
        divergence = entropy(opinions.mean(axis=0), axis=1) - entropy(opinions, axis=2).mean(axis=0)
        return np.argsort(-divergence, kind="stable")


def _opinions(rows: np.ndarray, members: list[DistributionClassifier]) -> np.ndarray:
    return np.array([member.predict_proba(rows) for member in members])
