"""Predicted distributions of ratings, with the readers' own and the scores between them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from lidc_cad.core.scale import Scale

MAIN_METRICS = ["aucdt", "accuracy", "rps", "log_loss"]
METRICS = (*MAIN_METRICS, "accuracy_highest", "accuracy_any")


@dataclass(frozen=True, eq=False)
class Predictions:
    """One long table that every score, test and figure reads. `metrics.scored` makes one.

    Parameters
    ----------
    table : DataFrame
        A row for each prediction: its `model`, `repeat`, `subset`, `case` ("nodule" or
        "annotation"), `nodule_id` and `patient_id`; the predicted shares `p1`...; the readers'
        shares `readers_p1`...; and a column for each of the `METRICS`.
    scale : Scale

    Examples
    --------
    >>> from lidc_cad.evaluation.metrics import scored
    >>> rows = pd.DataFrame({"model": ["a", "a", "b"], "p1": [1.0, 0, 1], "p2": [0.0, 1, 0]})
    >>> predictions = scored(rows, np.array([[1.0, 0]] * 3), Scale("risk", ("low", "high")))
    >>> predictions.where(model="a").totals("model")[["model", "accuracy", "n"]]
      model  accuracy  n
    0     a     100.0  2
    """

    table: pd.DataFrame
    scale: Scale

    @property
    def predicted(self) -> np.ndarray:
        """The predicted shares, as (predictions, levels)."""
        return self.table[self.scale.columns].to_numpy()

    @property
    def truth(self) -> np.ndarray:
        """The readers' shares, in the same shape."""
        return self.table[[f"readers_{column}" for column in self.scale.columns]].to_numpy()

    @property
    def held_out(self) -> Self:
        """The predictions of cases that the model was not fitted on."""
        return replace(self, table=self.table[self.table["subset"] != "training"])

    def where(self, **values: Any) -> Self:
        """Keep the rows whose columns have these values."""
        is_kept = np.all([self.table[column] == value for column, value in values.items()], axis=0)
        return replace(self, table=self.table[is_kept])

    def by(self, *columns: str) -> dict[Any, Self]:
        """Split the rows by one column or more, in the order in which the groups first appear."""
        keys = list(columns) if len(columns) > 1 else columns[0]
        groups = self.table.groupby(keys, sort=False, observed=True)
        return {key: replace(self, table=rows) for key, rows in groups}

    def totals(self, *columns: str) -> pd.DataFrame:
        """Sum the scores by these columns. `n` counts the predictions in each sum."""
        groups = self.table.groupby(list(columns), sort=False, observed=True)
        sums = groups[list(METRICS)].sum(min_count=1).assign(n=groups.size()).reset_index()
        return sums.astype(dict.fromkeys(sums.select_dtypes("category"), str))

    def patient_totals(self) -> pd.DataFrame:
        return self.totals("model", "case", "subset", "patient_id")

    def nodule_totals(self) -> pd.DataFrame:
        return self.totals("model", "subset", "nodule_id", "patient_id")
