"""Saved models of formats 1 and 2, which stored Python's own names of classes and attributes."""

from typing import Any

from lidc_cad import models
from lidc_cad.datasets.lidc.scales import SCALES

_TYPES = {
    "PriorClassifier": "prior",
    "C45Classifier": "tdt",
    "BeliefTreeClassifier": "bdt",
    "BeliefForestClassifier": "forest",
    "CoupledSVMClassifier": "svm",
    "OrdinalClassifier": "ordinal",
    "KernelRidgeClassifier": "kernel",
    "StackedClassifier": "stack",
    "ActiveEnsembleClassifier": "active",
    "ScikitLearnClassifier": "sklearn",
}


def upgraded(model: dict[str, Any]) -> dict[str, Any]:
    """Rewrite a stored model as format 3 has it. Both formats knew only LIDC's scales."""
    saved = model["fields"]
    fitted = saved["fitted"]["fields"]
    return {
        "estimator": _upgraded(fitted["estimator"]),
        "features": saved["feature_names"],
        "lowest": fitted["low"],
        "highest": fitted["high"],
        "medians": saved["medians"],
        "meanings": fitted.get("meanings"),  # format 1 has none
        "thresholds": saved["thresholds"],
        "scale": {"kind": "json", "value": SCALES[saved["about"]["value"]["rating"]]._asdict()},
        "about": saved["about"],
    }


def _upgraded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_upgraded, value))
    if not isinstance(value, dict) or value["kind"] in ("array", "json"):
        return value
    if value["kind"] == "Tree":
        return {**value, "kind": "tree"}
    # What an estimator had learnt ended in "_". All else was a setting.
    learnt = {
        name[:-1]: _upgraded(each) for name, each in value["fields"].items() if name[-1] == "_"
    }
    settings = {
        name: each["value"] if isinstance(each, dict) else each
        for name, each in value["fields"].items()
        if name[-1] != "_"
    }
    return {
        "kind": "estimator",
        "type": _TYPES.get(value["kind"]) or models.type_of(value["kind"]),  # or a user's own
        "settings": {"kind": "json", "value": settings},
        "fields": learnt,
    }
