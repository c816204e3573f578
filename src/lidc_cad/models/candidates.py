"""The classes of model in Wichard et al.'s tournament, and each one's candidates."""

from collections.abc import Callable, Iterator
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from lidc_cad.models.belief_tree import BeliefTreeClassifier
from lidc_cad.models.forest import BeliefForestClassifier
from lidc_cad.models.perceptron import RpropClassifier

_LARGEST_KERNEL = 5000  # rows; beyond this, a shared kernel costs more memory than it is worth


class Round(NamedTuple):
    """One split of the training data, already scaled."""

    X: np.ndarray
    y: np.ndarray  # 0 or 1
    beliefs: np.ndarray  # (cases, 2)
    X_test: np.ndarray


# Each candidate's margins on the test rows, positive for class 1, and whether it is left fitted.
Trials = Iterator[tuple[Any, np.ndarray, bool]]


def fit(candidate: Any, data: Round) -> Any:
    is_belief = isinstance(candidate, BeliefTreeClassifier | BeliefForestClassifier)
    return candidate.fit(data.X, data.beliefs if is_belief else data.y)


def margins(fitted: Any, X: np.ndarray) -> np.ndarray:
    if isinstance(fitted, SVC):
        return np.asarray(fitted.decision_function(X))
    return np.asarray(fitted.predict_proba(X)[:, 1] - 0.5)


def one_by_one(candidates: list[Any], data: Round) -> Trials:
    for candidate in candidates:
        try:
            yield candidate, margins(fit(candidate, data), data.X_test), True
        except (np.linalg.LinAlgError, ValueError):  # such as QDA with more features than cases
            continue


def _sharing_kernels(candidates: list[SVC], data: Round) -> Trials:
    """Try SVMs, computing each kernel once for all that share it.

    libsvm spends most of its time on the kernel, which NumPy computes faster, and only once.
    """
    if len(data.X) > _LARGEST_KERNEL:
        yield from one_by_one(candidates, data)
        return
    rows = np.vstack([data.X, data.X_test])
    for (kernel, gamma, degree), alike in groupby(
        candidates, lambda c: (c.kernel, c.gamma, c.degree)
    ):
        if kernel == "poly":  # whole powers by multiplying, which is several times faster
            gram = np.prod([gamma * rows @ data.X.T + 1] * degree, axis=0)
        else:
            gram = pairwise_kernels(rows, data.X, metric=kernel, filter_params=True, gamma=gamma)
        for candidate in alike:
            machine = SVC(kernel="precomputed", C=candidate.C, max_iter=candidate.max_iter)
            machine.fit(gram[: len(data.X)], data.y)
            tested = gram[len(data.X) :, machine.support_]
            yield candidate, tested @ machine.dual_coef_[0] + machine.intercept_[0], False


def _sharing_neighbours(candidates: list[KNeighborsClassifier], data: Round) -> Trials:
    """Try nearest-neighbour models.

    The nearest k are the first of the nearest many, so each metric needs one search.
    """
    usable = (each for each in candidates if each.n_neighbors <= len(data.X))
    for _, group in groupby(usable, lambda each: each.metric):
        alike = list(group)
        distances, nearest = fit(alike[-1], data).kneighbors(data.X_test)
        # As in scikit-learn, neighbours at no distance outvote all others.
        weights = np.where(
            distances[:, :1] > 0, 1 / np.where(distances, distances, 1), distances == 0
        )
        shares = (weights * data.y[nearest]).cumsum(axis=1) / weights.cumsum(axis=1)
        yield from ((each, shares[:, each.n_neighbors - 1] - 0.5, False) for each in alike)


def _grid(make: Callable[..., Any], **options: list[Any]) -> list[Any]:
    return [
        make(**dict(zip(options, values, strict=True))) for values in product(*options.values())
    ]


def _svms(features: int) -> list[SVC]:
    kernels = [
        *_grid(SVC, kernel=["linear"], C=[0.03, 0.3]),
        *_grid(SVC, kernel=["poly"], coef0=[1], gamma=[0.25 / features], degree=[2, 3], C=[0.3, 3]),
        *_grid(SVC, kernel=["rbf"], gamma=[w / features for w in (0.25, 1, 4)], C=[0.3, 3]),
    ]
    return [each.set_params(max_iter=200_000) for each in kernels]  # outliers can stall libsvm


class ModelClass(NamedTuple):
    candidates: Callable[[int], list[Any]]  # from the number of features
    trials: Callable[[list[Any], Round], Trials] = one_by_one


MODEL_CLASSES = {
    "lda": ModelClass(lambda _: [LinearDiscriminantAnalysis()]),
    "qda": ModelClass(lambda _: _grid(QuadraticDiscriminantAnalysis, reg_param=[1e-3])),
    # Shrinkage gives the discriminant of a ridge penalty on the within-class covariance.
    "pda": ModelClass(
        lambda _: _grid(
            LinearDiscriminantAnalysis, solver=["lsqr"], shrinkage=[0.01, 0.1, 0.4, 0.8]
        )
    ),
    "logistic": ModelClass(lambda _: [LogisticRegression(C=1000, solver="newton-cholesky")]),
    "mlp": ModelClass(
        lambda _: _grid(RpropClassifier, hidden=[(3,), (10,), (6, 6)], decay=[1e-5, 3e-4])
    ),
    "svm": ModelClass(_svms, _sharing_kernels),
    "cart": ModelClass(
        lambda _: _grid(
            DecisionTreeClassifier,
            criterion=["gini", "entropy"],
            splitter=["best", "random"],
            min_samples_leaf=[5, 25],
        )
    ),
    "knn": ModelClass(
        lambda _: _grid(
            KNeighborsClassifier,
            weights=["distance"],
            metric=["manhattan", "euclidean", "chebyshev"],
            n_neighbors=[3, 7, 15, 31, 63],
        ),
        _sharing_neighbours,
    ),
    "bdt": ModelClass(lambda _: _grid(BeliefTreeClassifier, min_samples_leaf=[5, 20, 40])),
    "forest": ModelClass(lambda _: _grid(BeliefForestClassifier, n_estimators=[100])),
}
