"""The file format of saved models: a zip of NumPy arrays and one JSON text, with no pickle.

An estimator is stored as its type in the config, its settings, and what its class lists as `saved`.
Every name in the file is spelt out here or there, so renaming a class or an attribute leaves it.
"""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from lidc_cad import models
from lidc_cad.core.scale import Scale
from lidc_cad.errors import InputError
from lidc_cad.evaluation.fitting import Fitted
from lidc_cad.io.atomic import replacing
from lidc_cad.models.base import DistributionClassifier
from lidc_cad.models.tree import LEAF, Tree
from lidc_cad.prediction.earlier_formats import upgraded
from lidc_cad.prediction.saved import SavedModel
from lidc_cad.settings.model_types import MODEL_TYPES

FORMAT = 3
SHIPPED = Path(__file__).parents[1] / "trained" / "best.npz"
MAX_UNPACKED_BYTES = 2**30  # the shipped model has 16 MB

_TREE = ("feature", "threshold", "left", "right", "cases", "counts")  # in the order of `Tree`


def save_model(model: SavedModel, path: Path) -> None:
    """Write a model to a file that `load_model` and `lidc-cad predict --model` read."""
    fitted, scale = model.fitted, model.scale
    stored = {
        "estimator": fitted.estimator,
        "features": model.feature_names,
        "lowest": fitted.low,
        "highest": fitted.high,
        "medians": model.medians,
        "meanings": fitted.meanings,
        "thresholds": model.thresholds,
        "scale": {
            "name": scale.name,
            "levels": scale.levels,
            "ordered": scale.ordered,
            "low": scale.low,
            "high": scale.high,
            "meaning": scale.meaning,
        },
        "about": model.about,
    }
    arrays: dict[str, Any] = {}
    content = {key: _encode(value, arrays) for key, value in stored.items()}
    text = json.dumps({"format": FORMAT, "model": content})
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez_compressed(
            file, allow_pickle=False, model=np.frombuffer(text.encode(), np.uint8), **arrays
        )


def model_path(given: str | Path | None) -> Path:
    """Find a model that ships by its name. Anything else is a file."""
    name = str(given or "best").lower()
    return (
        SHIPPED.with_stem(name) if name in ("best", "readable") else Path(str(given)).expanduser()
    )


def load_model(path: Path = SHIPPED) -> SavedModel:
    """Read a saved model of any format. By default, the one that ships."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a .npz from an experiment's models folder.")
    try:
        with zipfile.ZipFile(path) as zipped:
            if sum(entry.file_size for entry in zipped.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of 1 GB.")
        with np.load(path, allow_pickle=False) as arrays:
            content = json.loads(arrays["model"].tobytes())
            if content["format"] not in (1, 2, FORMAT):
                raise InputError(
                    f"{path} has format {content['format']}. Upgrade lidc-cad to read it."
                )
            stored = content["model"] if content["format"] == FORMAT else upgraded(content["model"])
            model = _model({key: _decode(value, arrays) for key, value in stored.items()})
        model.sets(model.fitted.predict(model.medians[None]), 0.9)  # a damaged one fails here
        return model
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail in any way
        raise InputError(f"{path} is not a model saved by lidc-cad ({error}).") from error


def _model(stored: dict[str, Any]) -> SavedModel:
    names, given = stored["features"], stored["scale"]
    levels, low, high = (tuple(given[key]) for key in ("levels", "low", "high"))
    scale = Scale(given["name"], levels, given["ordered"], low, high, given["meaning"])
    columns, span = list(range(len(names))), (stored["lowest"], stored["highest"])
    fitted = Fitted(stored["estimator"], columns, *span, len(levels), stored["meanings"])
    return SavedModel(
        fitted, names, stored["medians"], stored["thresholds"], scale, stored["about"]
    )


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := f"array{len(arrays)}"] = value
        return {"kind": "array", "name": name}
    if isinstance(value, Tree):
        fields = {key: _encode(array, arrays) for key, array in zip(_TREE, value, strict=True)}
        return {"kind": "tree", "fields": fields}
    if isinstance(value, DistributionClassifier):
        return {
            "kind": "estimator",
            "type": models.type_of(type(value).__name__),
            "settings": _encode(value.get_params(deep=False), arrays),
            "fields": {
                key: _encode(getattr(value, name), arrays) for key, name in _saved(value).items()
            },
        }
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, dict):
        return {"kind": "json", "value": value}
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, arrays: Any) -> Any:
    if isinstance(value, list):
        return [_decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if value["kind"] in ("array", "json"):
        return value["value"] if value["kind"] == "json" else arrays[value["name"]]

    fields = {key: _decode(item, arrays) for key, item in value["fields"].items()}
    if value["kind"] == "tree":
        tree = Tree(*(fields[key] for key in _TREE))
        splits = np.flatnonzero(tree.feature != LEAF)
        if (np.minimum(tree.left, tree.right)[splits] <= splits).any():
            raise ValueError("a tree loops")
        return tree
    if value["type"] not in MODEL_TYPES:
        raise ValueError(f"or it needs the model {value['type']}, which this installation lacks")
    estimator = models.estimator_of(value["type"])(**_decode(value["settings"], arrays))
    for key, name in _saved(estimator).items():
        setattr(estimator, name, fields[key])
    return estimator


def _saved(estimator: DistributionClassifier) -> dict[str, str]:
    return {"classes": "classes_", "n_features_in": "n_features_in_", **estimator.saved}
