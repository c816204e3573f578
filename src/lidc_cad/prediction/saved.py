"""A fitted model with all that a prediction on a new scan needs."""

from typing import Any, NamedTuple

import numpy as np

from lidc_cad.evaluation import conformal
from lidc_cad.evaluation.contestants import Fitted


class SavedModel(NamedTuple):
    fitted: Fitted
    feature_names: list[str]
    medians: np.ndarray  # of the training data
    thresholds: np.ndarray  # of the conformal sets, for each of `conformal.LEVELS`
    about: dict[str, Any]  # `rating`, `spacing` (the ranges trained on), and how it was made

    def sets(self, predicted: np.ndarray, coverage: float) -> np.ndarray:
        level = min(int(conformal.LEVELS.searchsorted(coverage - 1e-9)), len(conformal.LEVELS) - 1)
        return conformal.sets(predicted, self.thresholds[level])

    def effects(self, row: np.ndarray) -> np.ndarray:
        """Give how much each feature, by not being the median, moves the prediction.

        For ordered ratings that is the mean rating; otherwise, the most probable one's share.
        """
        shares = self.fitted.predict(
            np.vstack([row, np.where(np.eye(len(row)), self.medians, row)])
        )
        ratings = np.arange(1, shares.shape[1] + 1)
        outcome = shares @ ratings if self.about["ordered"] else shares[:, shares[0].argmax()]
        return outcome[0] - outcome[1:]

    def unusual(self, row: np.ndarray) -> list[str]:
        """Name the features that lie outside the range of the training data."""
        scaled = self.fitted.scaled(row[None])[0]
        return [self.feature_names[at] for at in np.flatnonzero(np.abs(scaled - 0.5) > 0.5 + 1e-6)]
