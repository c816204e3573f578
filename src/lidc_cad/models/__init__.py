"""scikit-learn estimators that learn from ratings or from distributions of ratings.

Each is imported when first asked for, so that a tree does not wait for the SVMs.
"""

from functools import cache
from importlib import import_module
from typing import Any

from lidc_cad.settings.model_types import MODEL_TYPES

_PLACES = [
    *(kind.estimator for kind in MODEL_TYPES.values()),
    "perceptron.RpropClassifier",
    "tournament.TournamentClassifier",
]
_MODULES = {name: module for module, name in (place.split(".") for place in _PLACES)}
__all__ = sorted(_MODULES)


@cache
def estimator_of(model_type: str) -> Any:
    """Return the class behind a type of model in the config, such as "bdt"."""
    return __getattr__(MODEL_TYPES[model_type].estimator.partition(".")[2])


def type_of(class_name: str) -> str:
    """Return the first type of model that has this class; failing any, the name itself."""
    types = (
        name for name, kind in MODEL_TYPES.items() if kind.estimator.endswith(f".{class_name}")
    )
    return next(types, class_name)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
