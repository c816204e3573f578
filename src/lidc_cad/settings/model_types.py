"""Every type of model that an experiment can list. Adding one is a line here, and its file.

Estimators are named, not imported, so that checking a config does not load scikit-learn.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from lidc_cad.settings.values import Whole, listed


class ModelType(NamedTuple):
    estimator: str  # its module in `lidc_cad.models`, and its class
    title: str
    settings: dict[str, Any]  # each argument's type, and its default with its limits
    needs_order: bool = False
    is_tree: bool = False  # a single one, with a `tree_` to show
    is_member: bool = True  # of ensembles; it must learn distributions with its default settings


def whole(default: int, least: int = 1, most: int = 10**6) -> tuple:
    return Whole, Field(default, ge=least, le=most)


def real(default: float, above: float = 0, most: float | None = None) -> tuple:
    return float, Field(default, gt=above, le=most)


def one_of(default: str, *others: str) -> tuple:
    return Literal[default, *others], default


def members(*default: str) -> tuple:
    checks = BeforeValidator(listed), Field(min_length=1), AfterValidator(check_members)
    return Annotated[list[str], *checks], list(default)


def check_members(names: Sequence[str]) -> Sequence[str]:
    known = [name for name, kind in MODEL_TYPES.items() if kind.is_member]
    if not names or not set(names) <= set(known):
        raise ValueError(f"members must be some of {', '.join(known)}, not {names!r}")
    return names


_C45 = {"min_samples_leaf": whole(2), "confidence": real(0.25, most=0.5), "prune": (bool, True)}

MODEL_TYPES = {
    "prior": ModelType("prior.PriorClassifier", "Mean label", {}, is_member=False),
    "tdt": ModelType("c45.C45Classifier", "C4.5", _C45, is_tree=True, is_member=False),
    "tdt_annotations": ModelType("c45.C45Classifier", "C4.5", _C45, is_tree=True, is_member=False),
    "bdt": ModelType(
        "belief_tree.BeliefTreeClassifier",
        "Belief tree",
        {
            "criterion": one_of("gain", "gain_ratio"),
            "min_samples_split": whole(10, least=2),
            "min_samples_leaf": whole(5),
        },
        is_tree=True,
    ),
    "readable": ModelType(
        "readable.ReadableTreeClassifier",
        "Readable tree",
        {
            "max_leaves": whole(16, least=2, most=128),
            "min_samples_leaf": whole(10),
            "unfamiliar_cost": (float, Field(0.005, ge=0, le=1)),
        },
        is_tree=True,
        is_member=False,
    ),
    "forest": ModelType(
        "forest.BeliefForestClassifier",
        "Belief forest",
        {
            "n_estimators": whole(200, most=5000),
            "max_features": real(0.33, most=1),
            "min_samples_leaf": whole(5),
        },
    ),
    "svm": ModelType(
        "svm.CoupledSVMClassifier", "Coupled SVMs", {"C": real(1.0), "gamma": real(0.3)}
    ),
    "ordinal": ModelType(
        "ordinal.OrdinalClassifier", "Ordinal regression", {"alpha": real(10.0)}, needs_order=True
    ),
    "kernel": ModelType(
        "kernel.KernelRidgeClassifier",
        "Kernel ridge",
        {"alpha": (float, Field(0.7, ge=1e-6)), "gamma": real(0.3)},
        needs_order=True,
    ),
    "stack": ModelType(
        "ensembles.StackedClassifier",
        "Stacked ensemble",
        {"members": members("forest", "svm", "ordinal", "kernel"), "folds": whole(3, 2, 100)},
        needs_order=True,
        is_member=False,
    ),
    "active": ModelType(
        "ensembles.ActiveEnsembleClassifier",
        "Active ensemble",
        {
            "members": members("forest", "svm", "ordinal"),
            "budget": whole(500, least=10),
            "batch": whole(50, least=10),
            "strategy": one_of("disagreement", "random"),
        },
        is_member=False,
    ),
    "sklearn": ModelType(
        "scikit_learn.ScikitLearnClassifier",
        "scikit-learn",
        {"estimator": (str, ...), "params": (dict[str, JsonValue] | None, None)},
        is_member=False,
    ),
}
