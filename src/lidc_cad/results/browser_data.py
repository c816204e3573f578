"""Reading what the report's nodule browser shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lidc_cad.io.atomic import read_json
from lidc_cad.io.tables import read_csv
from lidc_cad.reporting import palette
from lidc_cad.reporting.browser import json_numbers
from lidc_cad.reporting.table import METRIC_NAMES
from lidc_cad.results.finished import Finished


def browser_data(results: Path, experiments: Sequence[Finished]) -> dict[str, Any] | None:
    if not experiments or not (results / ".work/drawn.json").exists():
        return None
    drawn, spreads = read_json(results / ".work/drawn.json"), read_csv(results / "data/spread.csv")
    ids = pd.Index([nodule["id"] for nodule in drawn["nodules"]])
    spreads = spreads.set_index("nodule_id").reindex(ids)
    # An earlier experiment may have been run on other annotations than data/ now holds.
    current = [run for run in experiments if run.cohort["nodule_id"].isin(ids).all()]
    if not current:
        return None
    return {
        **drawn,
        "spreads": {
            r: json_numbers(spreads[r]) for r in sorted({run.settings.rating for run in current})
        },
        "colours": {"readers": palette.READERS, "model": palette.MODEL},
        "experiments": [_experiment(run, ids) for run in current],
    }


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
        "rating": scale.name,
        "error": METRIC_NAMES[metric],
        "lead": run.settings.lead_nodule_model,
        "nodules": ids.get_indexer(cohort["nodule_id"]).tolist(),
        "shares": json_numbers(cohort[shares], 3),
        "folds": rows["fold"].tolist(),
        "models": models,
    }
