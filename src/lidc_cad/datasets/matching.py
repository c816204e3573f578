"""Finding which of a data set's nodules is at each of some places."""

import os

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.nodules.verdicts import REACH_MM

_PLACE, _IN_SLICE = ["x", "y", "z"], ["centroid_x", "centroid_y", "z"]


def nodules_at(dataset: Dataset, places: pd.DataFrame) -> pd.Series:
    """Return the id of the nearest nodule within its own radius or `REACH_MM`, or else "".

    `places` has an `image`, `series_uid` and `patient`, and numbers in `x`, `y` and `z`. Where the
    data set has no patient coordinates, `centroid_x` and `centroid_y`, a column and a row, serve.
    """
    nodules = dataset.nodules.merge(dataset.scans[["series_uid", "pixel_spacing"]])
    placed = dataset.coordinates.set_index("nodule_id")[_PLACE].reindex(nodules["nodule_id"])
    nodules[_PLACE] = placed.to_numpy(float)
    by = {key: dict(iter(nodules.groupby(key))) for key in ("series_uid", "patient_id")}
    uids, ids = dataset.scans_by_file(), []
    for row in places.to_dict("records"):
        own = by["series_uid"].get(
            uids.get(os.path.realpath(row["image"]), row["series_uid"]),
            by["patient_id"].get(row["patient"]),
        )
        # A patient's other scan has other coordinates.
        if (
            own is None
            or own["series_uid"].nunique() > 1
            or (
                row["series_uid"]
                and dataset.name == LIDC
                and row["series_uid"] not in by["series_uid"]
            )
        ):
            ids.append("")
            continue
        gaps = own[_PLACE].to_numpy() - [row[key] for key in _PLACE]
        if np.isnan(gaps).any():
            gaps = own[["centroid_x", "centroid_y", "centroid_z"]].to_numpy() - [
                row[key] for key in _IN_SLICE
            ]
            gaps = (
                np.nan_to_num(gaps[:, 2:]),
                gaps[:, :2] * own[["pixel_spacing"]].fillna(1).to_numpy(),
            )
            gaps = np.hstack(gaps)
        distances = np.linalg.norm(gaps, axis=1)
        is_near = distances <= np.fmax(own["diameter_mm"].to_numpy() / 2, REACH_MM)
        ids.append(
            own["nodule_id"].iloc[np.where(is_near, distances, np.inf).argmin()]
            if is_near.any()
            else ""
        )
    return pd.Series(ids, places.index)
