"""What a model is taught about each training case. Every model is scored on the distribution."""

from typing import NamedTuple

import numpy as np

from lidc_cad.core.scale import Scale
from lidc_cad.errors import InputError
from lidc_cad.nodules.labels import (
    mean_rating,
    median_rating,
    modal_rating,
    nearest_rating,
    one_hot,
    sides,
)
from lidc_cad.settings.models import Model


class Targets(NamedTuple):
    rows: np.ndarray  # the cases that are learnt from
    shares: np.ndarray  # (rows, classes)
    meanings: np.ndarray | None = None  # for classes that are not ratings, each one's distribution


def targets(
    model: Model, scale: Scale, shares: np.ndarray, training: np.ndarray, seed: int
) -> Targets:
    """Label the cases marked in `training`. A seed picks the same readers in every fold."""
    rows, label = np.flatnonzero(training), model.learnt_label
    own = shares[rows]
    if label == "distribution":
        return Targets(rows, own)
    if label == "binary":
        return _binary(model, scale, rows, own)
    if label == "random_reader":
        draws = np.random.default_rng(seed).random(len(shares))[rows, None]
        ratings = 1 + (own.cumsum(axis=1)[:, :-1] <= draws).sum(axis=1)
    else:
        summary = {"mode": modal_rating, "median": median_rating, "mean": mean_rating}[label]
        ratings = nearest_rating(summary(own))
    return Targets(rows, one_hot(ratings, shares.shape[1]))


def _binary(model: Model, scale: Scale, rows: np.ndarray, shares: np.ndarray) -> Targets:
    kept, is_high = sides(shares, scale, model.threes)
    labels = one_hot(1 + is_high[kept], 2)
    if not labels.any(axis=0).all():
        raise InputError(
            f"the model {model.name} needs training nodules on both sides of a median of "
            f"{scale.middle_in_words} for its binary label. Widen the cohort."
        )
    return Targets(rows[kept], labels, labels.T @ shares[kept] / labels.sum(axis=0)[:, None])
