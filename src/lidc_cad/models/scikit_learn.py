"""Any of scikit-learn's classifiers, taught from distributions."""

from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import has_fit_parameter

from lidc_cad.models.base import DistributionClassifier
from lidc_cad.nodules.labels import modal_rating


def build(estimator: str, params: dict[str, Any]) -> Any:
    """Make a classifier from a name such as "sklearn.svm.SVC". Nothing else can be named."""
    module, _, name = estimator.rpartition(".")
    try:
        is_public = module.startswith("sklearn.") and module.count(".") == 1 and "._" not in module
        found = getattr(import_module(module), name) if is_public else None
        if not (isinstance(found, type) and issubclass(found, ClassifierMixin)):
            raise ImportError
        return found(**params)
    except (ImportError, AttributeError):
        raise ValueError(
            f"{estimator!r} is not a classifier of scikit-learn, such as sklearn.svm.SVC"
        ) from None
    except TypeError as error:
        raise ValueError(str(error)) from None


class ScikitLearnClassifier(DistributionClassifier):
    """Gives a classifier each case once for each class, weighted by its share.

    One that takes no weights learns the modal classes, and one without probabilities predicts
    certainty. The training data is kept, so that a saved model can be fitted again without pickle.

    Parameters
    ----------
    estimator : str
        A classifier's full name, such as "sklearn.svm.SVC".
    params : dict or None
        Its arguments.
    random_state : int or None

    Examples
    --------
    >>> X = [[size] for size in range(40)]
    >>> y = [[0.75, 0.25, 0]] * 20 + [[0, 0.25, 0.75]] * 20
    >>> ScikitLearnClassifier("sklearn.naive_bayes.GaussianNB").fit(X, y).predict([[5], [35]])
    array([0, 2])
    """

    saved: ClassVar = {"values": "values_", "shares": "shares_"}

    def __init__(
        self,
        estimator: str = "sklearn.linear_model.LogisticRegression",
        params: dict[str, Any] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.params = params
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, features) values and (n,) labels or (n, k) distributions."""
        self.values_, self.shares_ = self._read_training_data(X, y)
        self._model = self._fit()
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions for (n, features) values."""
        rows = self._read_rows(X)
        if not hasattr(self._model, "predict_proba"):
            return np.eye(len(self.classes_))[self._model.predict(rows)]
        shares = np.zeros((len(rows), len(self.classes_)))
        shares[:, self._model.classes_] = self._model.predict_proba(rows)
        return shares

    def _fit(self) -> Any:
        model = build(self.estimator, self.params or {})
        if model.get_params().get("random_state", 0) is None:
            model.set_params(random_state=self.random_state)
        if not has_fit_parameter(model, "sample_weight"):
            return model.fit(self.values_, modal_rating(self.shares_) - 1)
        cases, classes = self.shares_.nonzero()
        return model.fit(self.values_[cases], classes, sample_weight=self.shares_[cases, classes])

    _model = cached_property(_fit)  # for a model that was loaded, not fitted
