"""Reading what the report's nodule browser shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.core.names import dataset_folders
from lidc_cad.evaluation.metrics import case_scores
from lidc_cad.io.atomic import read_json
from lidc_cad.io.tables import read_csv
from lidc_cad.nodules.labels import modal_rating
from lidc_cad.nodules.stacks import CT_VALUES
from lidc_cad.papers.zinovev2012.classes import CLASSES, DIAGNOSED, class_shares
from lidc_cad.reporting import palette
from lidc_cad.reporting.table import METRIC_NAMES
from lidc_cad.reporting.viewer_data import json_numbers
from lidc_cad.results.finished import Finished


def browser_data(results: Path, experiments: Sequence[Finished]) -> dict[str, Any] | None:
    datasets: dict[str, dict[str, Any] | None] = {}
    shown = []
    for run in experiments:
        name = run.settings.dataset_name
        if name not in datasets:
            datasets[name] = _dataset(results, name, [r.settings.rating for r in experiments])
        ids = pd.Index([nodule["id"] for nodule in (datasets[name] or {}).get("nodules", ())])
        # An earlier experiment may have been run on other annotations than its data set now has.
        if run.cohort["nodule_id"].isin(ids).all():
            shown.append(_experiment(run, ids))
    if not shown:
        return None
    return {
        "datasets": {each["dataset"]: datasets[each["dataset"]] for each in shown},
        "colours": {
            "readers": palette.READERS,
            "model": palette.MODEL,
            "outlines": palette.ON_BLACK,
        },
        "hu": CT_VALUES.tolist(),
        "experiments": shown,
    }


def _dataset(results: Path, name: str, ratings: list[str]) -> dict[str, Any] | None:
    folder, work = dataset_folders(results, name)
    if not (work / "drawings.json").exists() or not (drawn := read_json(work / "drawings.json")):
        return None
    spreads = pd.DataFrame()
    if (folder / "spread.csv").exists():  # one reader has none
        spreads = read_csv(folder / "spread.csv").set_index("nodule_id")
    spreads = spreads.reindex([nodule["id"] for nodule in drawn["nodules"]])
    return {**drawn, "spreads": {r: json_numbers(spreads[r]) for r in spreads if r in ratings}}


def _experiment(run: Finished, ids: pd.Index) -> dict[str, Any]:
    """Return `cohorts` of nodules with their readers' shares, and the models that predict each."""
    cohort, scale = run.cohort.set_index("nodule_id"), run.settings.scale
    file = run.work / "trees.json"
    trees = read_json(file) if "trees" in run.settings.extras and file.exists() else {}
    cohorts, models = [_cohort(run, ids, cohort[scale.columns])], []
    first = run.predictions.where(repeat=1, case="nodule").held_out
    for name, own in first.by("model").items():
        rows = own.table.astype({"nodule_id": str}).set_index("nodule_id").loc[cohort.index]
        model = _model(run, cohort[scale.columns], rows) | {
            "name": name,
            "label": name,
            "cohort": 0,
        }
        if "leaves" in (tree := trees.get(name, {})):
            model |= tree | {k: list(map(tree[k].get, rows.index)) for k in ("leaves", "values")}
        models.append(model)
    folds = first.table.astype({"nodule_id": str}).groupby("nodule_id")["fold"].first()
    cohorts[0]["folds"] = folds[cohort.index].tolist()

    file = run.folder / "predictions_diagnosed.csv"
    if "diagnosis" in run.settings.extras and file.exists():
        rows = read_csv(file).set_index("nodule_id").loc[lambda table: table.index.isin(ids)]
        truth, label = (
            rows[[f"readers_{name}" for name in scale.columns]],
            f"{run.settings.lead_model.name}, as in Tables 5 to 7",
        )
        cohorts.append(_cohort(run, ids, truth))
        models.append(_model(run, truth, rows) | {"name": DIAGNOSED, "label": label, "cohort": 1})
    return {
        "name": run.name,
        "dataset": run.settings.dataset_name,
        "rating": scale.name,
        "levels": scale.labels,
        "calls": CLASSES if run.settings.predicts_lidc_malignancy else scale.labels,
        "error": METRIC_NAMES[scale.proper_score],
        "lead": run.settings.lead_nodule_model,
        "cohorts": cohorts,
        "models": models,
    }


def _cohort(run: Finished, ids: pd.Index, shares: pd.DataFrame) -> dict[str, Any]:
    return {
        "nodules": ids.get_indexer(shares.index).tolist(),
        **_opinions(run, shares.to_numpy(float)),
    }


def _model(run: Finished, truth: pd.DataFrame, rows: pd.DataFrame) -> dict[str, Any]:
    scale, shares = run.settings.scale, rows[run.settings.scale.columns].to_numpy(float)
    errors = case_scores(truth.to_numpy(float), shares, scale.ordered)[scale.proper_score]
    return {"errors": json_numbers(errors), **_opinions(run, shares)}


def _opinions(run: Finished, shares: np.ndarray) -> dict[str, Any]:
    """A call is the likeliest level or, for LIDC's malignancy, the likeliest class of Table 3."""
    by_call = class_shares(shares) if run.settings.predicts_lidc_malignancy else shares
    return {"shares": json_numbers(shares, 3), "calls": (modal_rating(by_call) - 1).tolist()}
