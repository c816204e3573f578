"""The experiments that a results folder holds whole, from this run or an earlier one."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from lidc_cad.core.predictions import Predictions
from lidc_cad.evaluation.metrics import scored_nodules
from lidc_cad.io.atomic import read_json
from lidc_cad.io.tables import read_csv
from lidc_cad.results.experiment import StoredExperiment


class Finished(StoredExperiment):
    def __init__(self, folder: Path) -> None:
        self.provenance = read_json(folder / "provenance.json")
        super().__init__(folder.parent, folder.name, self.provenance["settings"]["experiment"])

    @cached_property
    def predictions(self) -> Predictions:
        """The scored predictions.

        Without the working file, as from an earlier version, the exported ones are scored.
        """
        if (self.work / "predictions.npz").exists():
            return super().predictions
        rows = read_csv(self.folder / "predictions_all_repeats.csv.gz")
        rows = rows.query("case == 'nodule' and subset != 'external'")
        return scored_nodules(rows, self.cohort, self.settings.scale)

    def totals(self, model: str, nodules: pd.DataFrame) -> pd.DataFrame:
        """Sum a model's scores by nodule, for comparing it with another run's.

        Only those `nodules` count that have the same label here.
        `is_fixed` marks the nodules that it held out in every repeat.
        """
        shares = ["nodule_id", *self.settings.scale.columns]
        alike = self.cohort[shares].round(9).merge(nodules[shares].round(9))["nodule_id"]
        own = self.predictions.where(model=model).held_out
        is_fixed = (own.table["subset"] == "validation") & self.settings.has_fixed_validation
        rows = replace(own, table=own.table.assign(is_fixed=is_fixed)).totals(
            "is_fixed", "nodule_id", "patient_id"
        )
        return rows[rows["nodule_id"].isin(alike)]


def finished_in(results: Path) -> dict[str, Finished]:
    folders = sorted(path.parent for path in results.glob("*/summary.csv"))
    return {f.name: Finished(f) for f in folders if (f / "provenance.json").exists()}
