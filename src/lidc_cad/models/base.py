"""What the estimators share: reading labels or distributions, and predicting from shares."""

from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, has_fit_parameter, validate_data

from lidc_cad.models import engine
from lidc_cad.models.tree import LEAF, Tree
from lidc_cad.nodules.labels import modal_rating


class DistributionClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose prediction is the most probable class; ties go to the first."""

    classes_: np.ndarray
    # What a saved model keeps: each name in the file, which must never change, and its attribute.
    saved: ClassVar[dict[str, str]]
    takes_own_units: ClassVar[bool] = False  # the pipeline scales the others' features from 0 to 1
    _finite: ClassVar[bool | str] = True  # or "allow-nan"

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class of each row."""
        modes = modal_rating(self.predict_proba(X))
        return self.classes_[modes - 1]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy; where `y` holds distributions, against their modes."""
        if _holds_distributions(y):
            y = self.classes_[modal_rating(np.asarray(y, dtype=float)) - 1]
        return super().score(X, y, sample_weight)

    def _read_training_data(
        self, X: Any, y: Any, allow_distributions: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """Validate, set `classes_`, and return the values and an (n, classes) array of shares."""
        is_spread = allow_distributions and _holds_distributions(y)
        if (
            _is_clean(X, 2, "f")
            and _is_clean(y, 1 + is_spread, "f" if is_spread else "i")
            and len(X) == len(y)
        ):
            values = validate_data(self, X, skip_check_array=True)
        elif is_spread:
            values, y = validate_data(self, X, y, dtype=np.float64, multi_output=True)
            y = check_array(y, dtype=np.float64, input_name="y")
        else:
            values, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=self._finite)
            check_classification_targets(y)

        if is_spread:
            totals = y.sum(axis=1, keepdims=True)
            # Wide enough for shares rounded to two decimals, such as (0.33, 0.33, 0.33).
            if y.min() < 0 or np.abs(totals - 1).max() > 0.021:
                raise ValueError(
                    "Each row of y must be a distribution: not negative, summing to 1."
                )
            self.classes_ = np.arange(y.shape[1])
            return values, y / totals
        self.classes_, positions = np.unique(y, return_inverse=True)
        return values, (positions[:, None] == np.arange(len(self.classes_))).astype(float)

    def _read_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        options = {"dtype": np.float64, "ensure_all_finite": self._finite}
        return validate_data(self, X, reset=False, skip_check_array=_is_clean(X, 2, "f"), **options)


class BinaryClassifier(DistributionClassifier):
    """A classifier of two classes, of which the second in `classes_` is the positive."""

    def _read_labels(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Validate, set `classes_`, and return the values and each case's class, 0 or 1."""
        values, shares = self._read_training_data(X, y, allow_distributions=False)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        if len(self.classes_) < 2:
            raise ValueError("Two classes are needed, but y has one class.")
        return values, shares.argmax(axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class TreeClassifier(DistributionClassifier):
    """A classifier whose `fit` sets `tree_`."""

    saved: ClassVar = {"tree": "tree_"}
    tree_: Tree

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions of the leaves that the rows reach."""
        rows = self._read_rows(X)
        return engine.predict(self.tree_, rows)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the entropy that the tree removes."""
        check_is_fitted(self)
        return self.tree_.importances(self.n_features_in_)

    def get_n_leaves(self) -> int:
        """Return how many leaves the tree has."""
        check_is_fitted(self)
        return int((self.tree_.feature == LEAF).sum())

    def rules(self, feature_names: list[str] | None = None) -> str:
        """Write the tree as indented rules. Names default to the training frame's columns."""
        check_is_fitted(self)
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        if feature_names is None:
            feature_names = getattr(self, "feature_names_in_", numbered)
        return "\n".join(self.tree_.rules(list(feature_names)))


def fitted(
    estimator: Any, X: np.ndarray, y: np.ndarray, groups: np.ndarray, seed: int | None, **known: Any
) -> Any:
    """Fit an estimator, with the seed, the groups and what else is `known`, where it takes them."""
    if hasattr(estimator, "random_state"):
        estimator.random_state = seed
    known["groups"] = groups
    return estimator.fit(X, y, **{k: v for k, v in known.items() if _takes(estimator.__class__, k)})


@cache
def _takes(kind: type, argument: str) -> bool:
    return has_fit_parameter(kind, argument)


def _is_clean(values: Any, dimensions: int, kind: str) -> bool:
    """Whether scikit-learn's checks would pass an array as it is. They cost a fifth of a tree."""
    is_plain = (
        type(values) is np.ndarray and values.dtype == f"{kind}8" and values.ndim == dimensions
    )
    return bool(is_plain and values.size and np.isfinite(values).all())


def _holds_distributions(y: Any) -> bool:
    shape = np.asarray(y).shape
    return len(shape) == 2 and shape[1] > 1
