"""Telling whether an image is one that a model was trained on."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.core.spelling import uid_in
from lidc_cad.features import MASKS

_TELLING = ["size_area", "intensity_mean", "intensity_sd"]  # no two nodules share all three


def identities(dataset: Dataset) -> pd.DataFrame:
    """List by `patient_id` each `identity` of its images: UIDs, some pixels, and features."""
    scans, annotations, parts = dataset.scans, dataset.annotations, []
    for mask in MASKS if dataset.name == LIDC else MASKS[:1]:
        values = dataset.features(mask)[["annotation_id", *_TELLING]].query("intensity_sd > 0")
        values = values.merge(annotations[["annotation_id", "patient_id"]])
        parts.append((values, list(map(str, values[_TELLING].to_numpy(np.float32).tolist()))))
    parts.append((scans, list(map(uid_in, scans.get("image", scans["series_uid"])))))
    parts += [
        (t, t[key])
        for t in (scans, annotations)
        for key in ("dicom_uid", "pixel_checksum")
        if key in t
    ]
    parts += [(scans, scans["patient_id"])] * (dataset.name == LIDC)  # its ids are nobody else's
    found = pd.concat(table[["patient_id"]].assign(identity=values) for table, values in parts)
    return found[found["identity"] != ""].drop_duplicates()


def feature_identity(features: Mapping[str, float]) -> str:
    return str(np.array([features[name] for name in _TELLING], np.float32).tolist())


def digests(found: Iterable[str]) -> set[str]:
    """Disguise identities, so that a saved model can hold them without naming anyone."""
    return {
        hashlib.sha256(each.encode(errors="replace")).hexdigest()[:12] for each in found if each
    }
