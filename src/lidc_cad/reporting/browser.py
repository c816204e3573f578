"""What the report's nodule browser shows, as plain lists and maps."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.scale import OUTCOME
from lidc_cad.nodules.frames import nodule_frames
from lidc_cad.reporting.palette import LUNG_WINDOW


def json_numbers(values: Any, digits: int = 4) -> Any:
    """Round to nested lists, with None for NaN, as JSON has no such number."""
    rounded = np.round(np.asarray(values, float), digits)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()


def data_url(image: Image.Image, kind: str, **options: Any) -> str:
    image.save(content := io.BytesIO(), kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


def nodule_rows(dataset: Dataset, pictures: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    """Return each nodule's facts, frame and readers. `pictures` has each annotation's CT."""
    nodules, annotations, largest = dataset.nodules, dataset.annotations, dataset.largest_slices()
    frames, ratings = nodule_frames(annotations, largest), annotations[list(dataset.scales)]
    rated = dict(
        zip(
            annotations["annotation_id"],
            ratings.astype(object).where(ratings.notna(), None).to_numpy().tolist(),
            strict=True,
        )
    )
    readers, encoded = defaultdict(list), {}
    for nodule, reader, verdict, key in dataset.verdicts[
        ["nodule_id", "reader", "verdict", "annotation_id"]
    ].to_numpy():
        named = {"name": reader} if dataset.has_named_readers else {}
        if key not in rated:
            readers[nodule].append({**named, "verdict": verdict})
            continue
        place = nodule, largest[key][0].z
        if key in pictures and place not in encoded:
            encoded[place] = _grey_png(pictures[key])
        readers[nodule].append(
            {
                **named,
                "ratings": rated[key],
                "lines": "".join(_path(c.points) for c in largest[key] if c.inclusion),
                "holes": "".join(_path(c.points) for c in largest[key] if not c.inclusion),
                "ct": encoded.get(place, ""),
            }
        )
    known = dataset.diagnoses.set_index("nodule_id").reindex(nodules["nodule_id"])
    if OUTCOME in annotations:
        known["diagnosis"] = annotations.groupby("nodule_id")[OUTCOME].first()
    columns = {
        "id": nodules["nodule_id"],
        "patient": nodules["patient_id"],
        "diameter": json_numbers(nodules["diameter_mm"]),
        "slice": json_numbers(nodules["slice_number"]),
        "dissent": nodules["n_dissenting"].tolist(),
        "diagnosis": known["diagnosis"].fillna(""),
        "finding": (
            known["finding"].astype(object) + " (method: " + known["method"].astype(object) + ")"
        ).fillna(""),
        "frame": [(f.left, f.top, f.side) for f in map(frames.__getitem__, nodules["nodule_id"])],
        "readers": [readers[key] for key in nodules["nodule_id"]],
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _path(points: np.ndarray) -> str:
    """Write a contour as an SVG path."""
    steps = " ".join(map(str, np.diff(points[:, ::-1], axis=0).ravel().tolist()))
    return f"M{points[0, 1]} {points[0, 0]}l{steps.replace(' -', '-')}z"


def _grey_png(hu: np.ndarray) -> str:
    grey = np.interp(np.nan_to_num(hu, nan=LUNG_WINDOW[0]), LUNG_WINDOW, (0, 255))
    return data_url(Image.fromarray(grey.astype(np.uint8)), "png", compress_level=1)
