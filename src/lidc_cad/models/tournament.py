"""The ensemble of Wichard, Cammann, Stephan and Tolxdorff (2008)."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import Tags, check_random_state, check_scalar

from lidc_cad.models import candidates
from lidc_cad.models.base import BinaryClassifier
from lidc_cad.models.stratified import hold_out
from lidc_cad.models.svm import platt
from lidc_cad.settings.model_classes import MIXED, PAPER_CLASSES


class Winner(NamedTuple):
    """A class's best candidate in one round."""

    estimator: Any
    error: float  # the share of the round's test rows that it got wrong
    auc: float  # on the same rows; it breaks ties
    sigmoid: tuple[float, float] | None  # from an SVM's margin to a probability

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        margins = candidates.margins(self.estimator, X)
        return expit(self.sigmoid[0] * margins + self.sigmoid[1]) if self.sigmoid else margins + 0.5


class Result(NamedTuple):
    encoder: Any
    winners: dict[str, Winner]  # by class; one that could not be fitted is absent
    best: str


def encoder(categorical: Sequence[int]) -> Any:
    """Fill in missing numbers with their median, and give each category a column of its own."""
    numbers = SimpleImputer(strategy="median", keep_empty_features=True)
    if not len(categorical):
        return numbers
    categories = OneHotEncoder(handle_unknown="ignore", drop="if_binary", sparse_output=False)
    return make_column_transformer(
        (categories, list(categorical)), remainder=numbers, verbose_feature_names_out=False
    )


class TournamentClassifier(BinaryClassifier):
    """The plain mean of the winners of several rounds, each on a random split of the training data.

    Each round fills in and scales the features, and fits every candidate, on one part alone. The
    candidate with the fewest errors on the other part wins. Missing values are NaN.

    Parameters
    ----------
    model_classes : sequence of str
        Some of "lda", "qda", "pda", "logistic", "mlp", "svm", "cart", "knn", "bdt" and "forest".
        The default is the paper's, which are the first eight.
    rounds : int
    test_size : float
        The share of the cases, or of the groups, that a round tests on.
    categorical_features : sequence of int
        The columns whose numbers stand for categories.
    random_state : int or None

    Attributes
    ----------
    results_ : list
        For each round, its `winners` by class, and the class that was `best`.

    Examples
    --------
    >>> X, y = [[size] for size in range(40)], ["benign"] * 20 + ["malignant"] * 20
    >>> ensemble = TournamentClassifier(["lda", "knn"], rounds=3, random_state=0).fit(X, y)
    >>> ensemble.predict([[2], [35]]).tolist(), list(ensemble.predict_by_class([[2]]))
    (['benign', 'malignant'], ['lda', 'knn', 'mixed'])
    """

    _finite = "allow-nan"

    def __init__(
        self,
        model_classes: Sequence[str] = PAPER_CLASSES,
        rounds: int = 11,
        test_size: float = 0.25,
        categorical_features: Sequence[int] = (),
        random_state: int | None = None,
    ) -> None:
        self.model_classes = model_classes
        self.rounds = rounds
        self.test_size = test_size
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        beliefs: ArrayLike | None = None,
    ) -> Self:
        """Learn from two classes. `groups` stay on one side of every round.

        The belief tree and forest learn from `beliefs`, each case's share of the positive class,
        if given. They are judged on `y` like the rest.
        """
        check_scalar(self.rounds, "rounds", Integral, min_val=1)
        check_scalar(
            self.test_size, "test_size", Real, min_val=0, max_val=1, include_boundaries="neither"
        )
        if not self.model_classes or not set(self.model_classes) <= candidates.MODEL_CLASSES.keys():
            raise ValueError(f"model_classes must be some of {list(candidates.MODEL_CLASSES)}.")
        values, labels = self._read_labels(X, y)
        units = np.arange(len(values)) if groups is None else np.asarray(groups)
        shares = np.asarray(labels if beliefs is None else beliefs, dtype=float)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        self.results_: list[Result] = []
        with _quickly():
            for _ in range(self.rounds):
                tested = hold_out(units, labels, self.test_size, rng)
                if len(set(labels[~tested])) == 2:
                    self._play(values, labels, shares, tested, int(rng.integers(2**31)))
        if not self.results_:
            raise ValueError("There are too few samples or groups for any candidate to be fitted.")
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the mixed ensemble's (n, 2) probabilities for (n, features) values."""
        rows = self._read_rows(X)
        with _quickly():
            each = [
                r.winners[r.best].probabilities(r.encoder.transform(rows)) for r in self.results_
            ]
        positive = np.mean(each, axis=0)
        return np.column_stack([1 - positive, positive])

    def predict_by_class(self, X: ArrayLike) -> dict[str, np.ndarray]:
        """Return the positive class's probability by each model class's ensemble, and the mixed."""
        rows = self._read_rows(X)
        opinions: dict[str, list[np.ndarray]] = {name: [] for name in (*self.model_classes, MIXED)}
        with _quickly():
            for fitted_encoder, winners, best in self.results_:
                encoded = fitted_encoder.transform(rows)
                for name, winner in winners.items():
                    opinions[name].append(winner.probabilities(encoded))
                opinions[MIXED].append(opinions[best][-1])
        return {name: np.mean(each, axis=0) for name, each in opinions.items() if each}

    def _play(
        self, X: np.ndarray, y: np.ndarray, shares: np.ndarray, tested: np.ndarray, seed: int
    ) -> None:
        scaler = make_pipeline(encoder(self.categorical_features), StandardScaler())
        training, beliefs = scaler.fit_transform(X[~tested]), np.column_stack([1 - shares, shares])
        data = candidates.Round(training, y[~tested], beliefs[~tested], scaler.transform(X[tested]))
        found = {
            name: _winner(candidates.MODEL_CLASSES[name], data, y[tested], seed)
            for name in self.model_classes
        }
        if winners := {name: winner for name, winner in found.items() if winner}:
            best = min(winners, key=lambda name: (winners[name].error, -winners[name].auc))
            self.results_.append(Result(scaler, winners, best))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _winner(
    model_class: candidates.ModelClass, data: candidates.Round, truth: np.ndarray, seed: int
) -> Winner | None:
    entrants = model_class.candidates(data.X.shape[1])
    for entrant in entrants:
        if hasattr(entrant, "random_state"):
            entrant.random_state = seed
    trials = [trial for trial in model_class.trials(entrants, data) if np.isfinite(trial[1]).all()]
    if not trials:
        return None
    margins = np.array([trial[1] for trial in trials])
    errors = ((margins > 0) != truth).mean(axis=1)
    positives = truth.sum()
    pairs = max(positives * (len(truth) - positives), 1)
    areas = (rankdata(margins, axis=1) @ truth - positives * (positives + 1) / 2) / pairs
    best = np.lexsort([-areas, errors])[0]
    estimator, _, is_fitted = trials[best]
    if not is_fitted:
        candidates.fit(estimator, data)
    sigmoid = platt(margins[best], np.eye(2)[1 - truth]) if isinstance(estimator, SVC) else None
    return Winner(estimator, errors[best], areas[best], sigmoid)


@contextmanager
def _quickly() -> Iterator[None]:
    """Skip the checks that the data has passed already, and the candidates' warnings."""
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
