"""A cohort as arrays: one case a nodule, or one case an annotation."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.nodules.labels import one_hot
from lidc_cad.ratings import SCALES, share_columns


class Cases(NamedTuple):
    ids: pd.DataFrame  # nodule_id, annotation_id, patient_id
    X: np.ndarray  # (cases, features)
    shares: np.ndarray  # (cases, ratings)
    nodule: np.ndarray  # each case's row among the nodules


class Study(NamedTuple):
    nodules: Cases  # the largest outline, and the readers' distribution
    annotations: Cases  # each reader's own outline and rating
    n_readers: np.ndarray
    feature_names: list[str]
    rating: str


def assemble(
    nodules: pd.DataFrame,
    annotations: pd.DataFrame,
    features: pd.DataFrame,
    families: Iterable[str],
    rating: str,
) -> Study:
    """Join a cohort's nodules and annotations with the chosen families of `features`."""
    prefixes = tuple(f"{family}_" for family in families)
    names = [name for name in features.columns if name.startswith(prefixes)]
    levels = SCALES[rating].levels

    def cases(rows: pd.DataFrame, shares: np.ndarray) -> Cases:
        ids = rows[["nodule_id", "annotation_id", "patient_id"]].reset_index(drop=True)
        nodule = pd.Index(nodules["nodule_id"]).get_indexer(ids["nodule_id"])
        return Cases(ids, feature_matrix(features, ids["annotation_id"], names), shares, nodule)

    return Study(
        cases(nodules, nodules[share_columns(levels)].to_numpy(float)),
        cases(annotations, one_hot(annotations[rating].to_numpy(), levels)),
        nodules["n_readers"].to_numpy(),
        names,
        rating,
    )


def feature_matrix(features: pd.DataFrame, ids: pd.Series, names: list[str]) -> np.ndarray:
    """Give the features of these annotations, refusing any that is missing or not finite."""
    X = features.set_index("annotation_id").reindex(ids)[names].to_numpy(float)
    for row, column in np.argwhere(~np.isfinite(X)):
        raise InputError(f"feature {names[column]} of annotation {ids.iloc[row]} is not a number.")
    return X
