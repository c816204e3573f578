"""A run's settings in words, and its sources. The report is shared, so it has no paths."""

from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from lidc_cad.core.names import LIDC
from lidc_cad.reporting.score_tables import external_note, feature_set_name, protocol_note
from lidc_cad.reporting.table import Table
from lidc_cad.reporting.writer import Part, table_part
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.model_types import MODEL_TYPES
from lidc_cad.settings.models import INHERITED, Model

_FILES = {
    "annotations",
    "images",
    "diagnosis",
    "table",
    "folder",
    "cohort",
    "feature_table",
    "patients",
}
_CREDIT = (
    "LIDC's outlines and ratings are the work of its radiologists, under CC BY 3.0: Armato et al., "
    "Medical Physics 38:915, 2011; data doi:10.7937/K9/TCIA.2015.LO9QL9SX; Clark et al., J Digit "
    "Imaging 26:1045, 2013. We acknowledge the National Cancer Institute and the Foundation for "
    "the National Institutes of Health."
)


def file_name(path: Any) -> Any:
    """Drop the folders of a path, written either way. Anything but text stays as it is."""
    return PureWindowsPath(path).name if isinstance(path, str) else path


def settings_part(settings: Experiment) -> Part:
    cohort = {"all": "every patient", "first_release": "the first release"}.get(
        str(settings.cohort)
    )
    listed = (
        f"those in {settings.patient_file.name}"
        if settings.patient_file
        else f"{len(settings.cohort)} listed"
    )
    limits = [
        f"at least {settings.min_readers} readers" * (settings.min_readers > 1),
        f"at least {settings.min_size} x {settings.min_size} pixels" * (settings.min_size > 0),
        str(settings.filters),
    ]
    rows = {
        "Predicted": f"{settings.scale.title}: {settings.scale.meaning}",
        "Patients": f"{settings.dataset_name}: {cohort or listed}",
        "Nodules": "; ".join(filter(None, limits)) or "all",
        "Features": feature_set_name(settings.features)
        + f"; own from {file_name(settings.feature_table)}" * bool(settings.feature_table),
        **({"Mask": settings.mask.replace("_", " the ")} if settings.dataset == LIDC else {}),
        "Protocol": protocol_note(settings) + external_note(settings),
        **{f"Model {model.name}": _model_words(model, settings) for model in settings.models},
    }
    return _part("settings", "Settings", rows)


def _model_words(model: Model, settings: Experiment) -> str:
    """Give its type, its own settings, and those in which it departs from the experiment."""
    own = {key: value for key, value in model.estimator_settings.items() if key not in model.tune}
    for key in INHERITED if model.type != "prior" else ():
        if (value := getattr(model, key)) != getattr(settings, key) or (
            value and key not in ("features", "region", "threes")
        ):
            own[key] = feature_set_name(value) if key == "features" else value
    own |= {key: f"tuned among {_listed(values)}" for key, values in model.tune.items()}
    words = (f"{key.replace('_', ' ')} {_listed(v)}" for key, v in own.items() if v is not None)
    return "; ".join([MODEL_TYPES[model.type].title, *words])


def provenance_parts(record: Mapping[str, Any]) -> list[Part]:
    """Lay out a provenance.json, less an experiment's own settings."""
    settings = {key: value for key, value in record["settings"].items() if key != "experiment"}
    sums = "; ".join(f"{key} {digest[:12]}" for key, digest in record["sha256"].items())
    rows = dict(_flattened(settings)) | {"SHA-256 starts with": sums}
    rows["Versions"] = ", ".join(map(" ".join, record["versions"].items()))
    credit = [{"paragraphs": [_CREDIT]}] if "annotations" in settings else []
    return [_part("provenance", "Provenance", rows), *credit]


def _flattened(settings: Mapping[str, Any], depth: int = 0) -> Iterator[tuple[str, str]]:
    """Give a row to each setting of a tournament or data set. Deeper maps stay on their row."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and not depth:
            yield from _flattened(value, depth + 1)
        elif words := _listed(value, key):
            yield key.replace("_", " ").capitalize(), words


def _listed(value: Any, key: str = "") -> str:
    if isinstance(value, Mapping):
        own = ((name, _listed(each, name)) for name, each in value.items())
        return ", ".join(f"{name} ({words})" for name, words in own if words)
    if isinstance(value, list):
        return f"{len(value)} listed" if key in _FILES else ", ".join(map(_listed, value))
    return "" if value is None else str(file_name(value) if key in _FILES else value)


def _part(name: str, caption: str, rows: Mapping[str, str]) -> Part:
    data = pd.DataFrame(rows.items(), columns=["Item", "Value"])
    return table_part(f"{name}.md", Table(caption, data, data))
