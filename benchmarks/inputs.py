"""The inputs that both sides of each race get, as plain arrays and lists."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lidc_cad
from lidc_cad.io.folders import files_under


def gather(images: Path, table: Path) -> dict[str, Any]:
    """Take every tenth nodule's pixels, and every nodule's features."""
    data = lidc_cad.load(images=images)
    volumes, regions = [], []
    for key in data.nodules.index[3::10]:
        hu, mask = np.nan_to_num(data.patch(key), nan=-1000), data.masks(key)[0]
        volumes.append((hu, mask, data.spacing(key)))
        largest = mask.sum(axis=(1, 2)).argmax()
        rows, columns = mask[largest].nonzero()
        box = np.s_[largest, rows.min() - 6 : rows.max() + 7, columns.min() - 6 : columns.max() + 7]
        regions.append((hu[box].copy(), mask[box].copy()))
    men = pd.read_csv(table)
    return {
        "images": str(images),
        "files": [path for path in files_under(images) if path.endswith(".dcm")],
        "collections": 1,
        "regions": regions,
        "volumes": volumes,
        "X": ((data.features - data.features.min()) / np.ptp(data.features, axis=0)).to_numpy(),
        "shares": data.labels.to_numpy(),
        "folds": data.folds["fold"].to_numpy(),
        "clinic": men[["patient_age", "psa", "psad", "prostate_volume"]].to_numpy(),
        "cancer": (men["case_csPCa"] == "YES").to_numpy(),
    }


def tenfold(inputs: dict[str, Any], axis: int) -> dict[str, Any]:
    """Give ten times the rows (`axis` 0) or features (1). Noise keeps the copies apart."""
    X = np.concatenate([inputs["X"]] * 10, axis)
    larger = {**inputs, "X": X + np.random.default_rng(0).normal(0, 0.01, X.shape)}
    if axis:
        return larger
    copies = {name: inputs[name] * 10 for name in ("regions", "volumes", "collections")}
    return (
        larger
        | copies
        | {name: np.concatenate([inputs[name]] * 10) for name in ("shares", "folds")}
    )
