"""The places that LIDC's readers marked as not a nodule, for use as negatives."""

import hashlib

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import NON_NODULE, Annotation
from lidc_cad.nodules.grouping import group_points
from lidc_cad.nodules.outlines import Point
from lidc_cad.nodules.verdicts import REACH_MM

COLUMNS = [
    "nodule_id",
    "patient_id",
    "series_uid",
    "n_readers",
    "centroid_x",
    "centroid_y",
    "centroid_z",
]


def non_nodule_places(dataset: Dataset, scans: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each such place in these scans, and the ids of those that are disputed.

    Different readers' marks are one place if they are near. A place is disputed if any reader saw a
    nodule there, of any size.
    """
    marks, nodules = (
        dict(iter(each.groupby("series_uid"))) for each in (dataset.marks, dataset.nodules)
    )
    rows, disputed = [], []
    for scan in scans[scans["series_uid"].isin(marks)].itertuples():
        own, in_mm = marks[scan.series_uid], np.array([scan.pixel_spacing, scan.pixel_spacing, 1])
        places, is_negative = (
            own[["column", "row", "z"]].to_numpy(float) * in_mm,
            own["verdict"] == NON_NODULE,
        )
        seen, radii = places[~is_negative], np.zeros((~is_negative).sum())
        if (drawn := nodules.get(scan.series_uid)) is not None:
            seen = np.vstack([seen, drawn[COLUMNS[-3:]].to_numpy() * in_mm])
            radii = np.append(radii, drawn["diameter_mm"] / 2)
        points = [
            Point(
                Annotation(scan.series_uid, str(place), reader, {}, ()),
                place=tuple(place),
                size=np.nan,
            )
            for reader, place in zip(
                own["reader"][is_negative], places[is_negative].tolist(), strict=True
            )
        ]
        for group in group_points(points):
            centre = np.mean([point.centroid[::-1] for point in group], axis=0)
            name = f"{scan.series_uid}/{group[0].reader}/{group[0].annotation.xml_nodule_id}"
            key = "X-" + hashlib.sha256(name.encode()).hexdigest()[:12]
            if (np.linalg.norm(seen - centre, axis=1) <= radii + REACH_MM).any():
                disputed.append(key)
            else:
                rows.append(
                    (key, scan.patient_id, scan.series_uid, len(group), *(centre / in_mm).round(2))
                )
    return pd.DataFrame(rows, columns=COLUMNS).drop_duplicates("nodule_id"), disputed
