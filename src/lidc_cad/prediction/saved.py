"""A fitted model with all that a prediction on a new scan needs."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.core.predictions import Predictions
from lidc_cad.core.scale import Scale
from lidc_cad.datasets.lidc import UID_ROOT
from lidc_cad.evaluation import conformal
from lidc_cad.evaluation.fitting import Fitted
from lidc_cad.evaluation.identity import digests, identities
from lidc_cad.evaluation.training_set import TrainingSet
from lidc_cad.features.plain_names import plain_name
from lidc_cad.settings.experiment import Experiment


class SavedModel(NamedTuple):
    fitted: Fitted
    feature_names: list[str]
    medians: np.ndarray  # of the training data
    thresholds: np.ndarray  # of the conformal sets, for each of `conformal.LEVELS`
    scale: Scale
    about: dict[str, Any]  # `spacing` (the ranges trained on), `mask`, and how it was made

    # Where `about` does not say, the model is from a version that knew only LIDC.
    @property
    def is_from_lidc(self) -> bool:
        return bool(self.about.get("dataset", LIDC) == LIDC)

    @property
    def modality(self) -> str:
        return str(self.about.get("modality", "ct"))

    @property
    def dimensions(self) -> int:
        return int(self.about.get("dimensions", 3))

    def has_seen(self, found: Iterable[str]) -> bool:
        """Whether any of these identities is that of an image of a training patient."""
        if "seen" not in self.about:  # an earlier version kept no list, so any of LIDC's may be
            return any(each.startswith((UID_ROOT, "LIDC-IDRI-")) for each in found)
        return any(digest in self.about["seen"] for digest in digests(found))

    def sets(self, predicted: np.ndarray, coverage: float) -> np.ndarray:
        level = min(int(conformal.LEVELS.searchsorted(coverage - 1e-9)), len(conformal.LEVELS) - 1)
        return conformal.sets(predicted, self.thresholds[level], self.scale.ordered)

    def effects(self, row: np.ndarray) -> np.ndarray:
        """Return how much each feature, by not being the median, moves the prediction.

        For ordered ratings that is the mean rating; otherwise, the most probable one's share.
        """
        shares = self.fitted.predict(
            np.vstack([row, np.where(np.eye(len(row)), self.medians, row)])
        )
        ratings = np.arange(1, shares.shape[1] + 1)
        outcome = shares @ ratings if self.scale.ordered else shares[:, shares[0].argmax()]
        return outcome[0] - outcome[1:]

    def unusual(self, row: np.ndarray) -> list[str]:
        """Name the features that lie outside the range of the training data."""
        low, high = self.fitted.low, self.fitted.high
        is_outside = np.abs(row - row.clip(low, high)) > 1e-6 * (high - low)
        return [self.feature_names[at] for at in np.flatnonzero(is_outside)]

    def path(self, row: np.ndarray) -> str:
        """Say in words how a single tree leads a nodule to its leaf."""
        tree, steps = self.fitted.tree(), []
        for node in tree.path(row)[:-1]:
            feature, cut = tree.feature[node], tree.threshold[node]
            name = plain_name(self.feature_names[feature], self.modality == "ct")
            # A value that is only just past a cut needs more digits, to show that it is.
            digits = next(
                (n for n in range(3, 12) if name.amount(row[feature], n) != name.amount(cut, n)), 3
            )
            side = "at most" if row[feature] <= cut else "above"
            value, limit = (name.amount(each, digits) for each in (row[feature], cut))
            steps.append(f"{name.words} is {value}, {side} {limit}")
        return "; ".join(steps) or "the tree has only one leaf"


def training_facts(
    experiment: Experiment, nodules: pd.DataFrame, dataset: Dataset, seed: int
) -> dict[str, Any]:
    """Return the `about` that an experiment's models share. `nodules` are their training data."""
    found = identities(dataset)
    seen = found["identity"][found["patient_id"].isin(nodules["patient_id"])]
    spacings = {name: nodules[f"{name}_spacing"].dropna() for name in ("slice", "pixel")}
    return {
        "spacing": {name: [each.min(), each.max()] for name, each in spacings.items() if len(each)},
        "nodules": len(nodules),
        "dataset": dataset.name,
        "modality": dataset.modality,
        "dimensions": int(np.min(dataset.scans.get("dimensions", 3))),
        "mask": experiment.mask,
        "seed": seed,
        "lidc-cad": version("lidc-cad"),
        "seen": " ".join(sorted(digests(seen))),
    }


def saved_model(
    fitted: Fitted, data: TrainingSet, out_of_fold: Predictions, about: dict[str, Any]
) -> SavedModel:
    """Complete a model fitted on all of `data`. Its conformal sets come from `out_of_fold`."""
    return SavedModel(
        fitted._replace(columns=list(range(len(fitted.columns)))),
        [data.feature_names[column].partition("@")[0] for column in fitted.columns],
        np.median(data.nodules.X[:, fitted.columns], axis=0),
        conformal.thresholds(
            out_of_fold.truth, out_of_fold.predicted, conformal.LEVELS, data.scale.ordered
        ),
        data.scale,
        about,
    )
