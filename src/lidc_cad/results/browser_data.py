"""Reading what the report's nodule browser shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lidc_cad.core.names import dataset_folders
from lidc_cad.io.atomic import read_json
from lidc_cad.io.tables import read_csv
from lidc_cad.reporting import palette
from lidc_cad.reporting.browser import json_numbers
from lidc_cad.reporting.table import METRIC_NAMES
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
        "colours": {"readers": palette.READERS, "model": palette.MODEL},
        "experiments": shown,
    }


def _dataset(results: Path, name: str, ratings: list[str]) -> dict[str, Any] | None:
    folder, work = dataset_folders(results, name)
    if not (work / "drawn.json").exists() or not (drawn := read_json(work / "drawn.json")):
        return None
    spreads = pd.DataFrame()
    if (folder / "spread.csv").exists():  # one reader has none
        spreads = read_csv(folder / "spread.csv").set_index("nodule_id")
    spreads = spreads.reindex([nodule["id"] for nodule in drawn["nodules"]])
    return {**drawn, "spreads": {r: json_numbers(spreads[r]) for r in spreads if r in ratings}}


def _experiment(run: Finished, ids: pd.Index) -> dict[str, Any]:
    cohort, scale = run.cohort, run.settings.scale
    metric, shares = scale.proper_score, scale.columns
    file = run.work / "trees.json"
    trees = read_json(file) if "trees" in run.settings.extras and file.exists() else {}
    models, first = [], run.predictions.where(repeat=1, case="nodule").held_out
    for name, own in first.by("model").items():
        rows = own.table.astype({"nodule_id": str}).set_index("nodule_id").loc[cohort["nodule_id"]]
        tree = trees.get(name, {})
        paths = [tree["paths"].get(key) for key in rows.index] if tree else None
        models.append(
            {
                "name": name,
                "predicted": json_numbers(rows[shares], 3),
                "errors": json_numbers(rows[metric]),
                **tree,
                "paths": paths,
            }
        )
    return {
        "name": run.name,
        "dataset": run.settings.dataset_name,
        "rating": scale.name,
        "levels": scale.labels,
        "error": METRIC_NAMES[metric],
        "lead": run.settings.lead_nodule_model,
        "nodules": ids.get_indexer(cohort["nodule_id"]).tolist(),
        "shares": json_numbers(cohort[shares], 3),
        "folds": rows["fold"].tolist(),
        "models": models,
    }
