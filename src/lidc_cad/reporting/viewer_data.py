"""Every nodule of a data set as the report's viewer draws it, in plain lists and maps."""

import base64
import gzip
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Contour
from lidc_cad.core.scale import OUTCOME
from lidc_cad.nodules.frames import Frame

_Line = tuple[int, int, Contour]  # the reader's place, the slice's place, and what they drew


def json_numbers(values: Any, digits: int = 4) -> Any:
    """Round to nested lists, with None for NaN, as JSON has no such number."""
    rounded = np.round(np.asarray(values, float), digits)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()


def drawings(dataset: Dataset, pictures: Mapping[str, str]) -> dict[str, Any]:
    """Return the nodules with their readers, outlines and `pictures`, and what the ratings mean."""
    nodules, readers, drawn = dataset.nodules, _readers(dataset), dataset.outlines("nodule_id")
    lines: list[_Line] = []
    rows = _facts(dataset)
    for row, key in zip(rows, nodules["nodule_id"], strict=True):
        own = [
            (at, line) for at, name in enumerate(readers[key]) for line in drawn[key].get(name, ())
        ]
        positions = {z: at for at, z in enumerate(sorted({line.z for _, line in own}))}
        frame = Frame.for_viewer(line for _, line in own)
        row["readers"], row["frame"] = (
            list(readers[key].values()),
            [frame.left, frame.top, frame.side],
        )
        row["positions"] = [round(z, 2) for z in positions]
        row["lines"] = [len(lines), len(lines) + len(own)]
        lines += ((reader, positions[line.z], line) for reader, line in own)
    return {
        "nodules": rows,
        "lines": _packed(lines),
        "pictures": pictures,
        "has_pictures": bool(pictures),
        "is_ct": dataset.modality == "ct",
        "ratings": list(dataset.scales),
        "meanings": {name: scale.meaning for name, scale in dataset.scales.items()},
    }


def _facts(dataset: Dataset) -> list[dict[str, Any]]:
    nodules, annotations = dataset.nodules, dataset.annotations
    known = dataset.diagnoses.set_index("nodule_id").reindex(nodules["nodule_id"])
    if OUTCOME in annotations:
        known["diagnosis"] = annotations.groupby("nodule_id")[OUTCOME].first()
    findings = known["finding"].astype(object) + " (method: " + known["method"].astype(object) + ")"
    spacings = dataset.scans.set_index("series_uid")["pixel_spacing"]
    columns = {
        "id": nodules["nodule_id"],
        "patient": nodules["patient_id"],
        "diameter": json_numbers(nodules["diameter_mm"]),
        "pixel": json_numbers(nodules["series_uid"].map(spacings)),
        "slice": json_numbers(nodules["slice_number"]),
        "dissent": nodules["n_dissenting"].tolist(),
        "diagnosis": known["diagnosis"].fillna(""),
        "finding": findings.fillna(""),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _readers(dataset: Dataset) -> dict[str, dict[Any, dict[str, Any]]]:
    """Return each reader's ratings or verdict, by nodule and reader."""
    ratings: pd.DataFrame = dataset.annotations[list(dataset.scales)]
    cells = ratings.astype(object).where(ratings.notna(), None).to_numpy().tolist()
    rated = dict(zip(dataset.annotations["annotation_id"], cells, strict=True))
    readers: dict[str, dict[Any, dict[str, Any]]] = defaultdict(dict)
    verdicts = dataset.verdicts[["nodule_id", "reader", "verdict", "annotation_id"]]
    for nodule, reader, verdict, key in verdicts.to_numpy().tolist():
        said = {"ratings": rated[key]} if key in rated else {"verdict": verdict}
        readers[nodule][reader] = said | ({"name": reader} if dataset.has_named_readers else {})
    return readers


def _packed(lines: Sequence[_Line]) -> str:
    """Pack lines as gzipped 16-bit numbers in base64, which `unpackLines` in data.js reads.

    First comes their count, in 32 bits. Then each line has its reader, its slice, 1 if it is a
    hole, and its count of points. Last come the steps from each point to the next, through all
    lines, as rows and columns in half pixels.
    """
    heads = [(reader, at, not line.inclusion, len(line.points)) for reader, at, line in lines]
    points = (2 * np.concatenate([line.points for *_, line in lines])).astype("<i2")
    steps = np.diff(points, axis=0, prepend=np.zeros((1, 2), "<i2"))
    parts = np.array([len(lines)], "<u4"), np.array(heads, "<u2"), steps
    content = gzip.compress(b"".join(part.tobytes() for part in parts), compresslevel=4, mtime=0)
    return base64.b64encode(content).decode()
