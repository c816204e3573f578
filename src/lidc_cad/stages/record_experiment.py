"""Finish an experiment's folder: record how it was made, and sum it up for the comparison."""

from pathlib import Path
from typing import Any

import pandas as pd

from lidc_cad.reporting.score_tables import feature_set_name
from lidc_cad.reporting.table import METRIC_NAMES, estimate_names
from lidc_cad.settings import Experiment
from lidc_cad.sources.folders import combined_checksum, file_checksum
from lidc_cad.sources.ledger import Ledger
from lidc_cad.stages.files import read_csv, read_json, write_csv, write_json
from lidc_cad.stages.record_data import versions


def run(
    *,
    settings: dict[str, Any],
    seed: int,
    obsolete: list[str],
    data_provenance: Path,
    annotations: Path,
    cohort: Path,
    scores: Path,
    provenance: Path,
    summary: Path,
) -> None:
    """`obsolete` names the outputs that earlier settings may have written and these do not."""
    Ledger(summary.parent.parent).remove(map(Path, obsolete))

    experiment, record = Experiment(**settings), read_json(data_provenance)
    record["settings"] |= {"seed": seed, "experiment": settings}
    record["versions"] = versions()
    record["sha256"] |= {key: file_checksum(path) for key, path in experiment.own_files.items()}
    write_json(record, provenance)

    data = [file_checksum(annotations), record["sha256"].get("altered_pixels", "")]
    listed = not isinstance(experiment.cohort, str)
    described = {
        "experiment": summary.parent.name,
        **settings,
        "cohort": f"{len(experiment.cohort)} listed patients" if listed else experiment.cohort,
        "filters": str(experiment.filters),
        "hold_out": str(experiment.hold_out),
        "validation": "" if experiment.hold_out.conditions else experiment.validation,
        "features": feature_set_name(experiment.features),
        "seed": seed,
        # Equal for experiments on the same tables, whichever route made them.
        "data": "D-" + combined_checksum(data)[:8],
    }
    for key in ("models", "reports", "coverage"):
        del described[key]
    rows = read_csv(scores).sort_values("subset", kind="stable")
    rows = rows[
        rows["subset"].isin(["cv", "validation"] if experiment.hold_out.conditions else ["cv"])
    ]
    rows = rows[["model", "case", "subset", *estimate_names(*METRIC_NAMES)]]
    by_name = {
        m.name: m.model_dump_json(exclude={"name"}, exclude_none=True) for m in experiment.models
    }
    rows["model_settings"] = rows["model"].map(by_name).fillna("")
    held_out = read_csv(cohort)["held_out"]
    counts = rows["subset"].map({"cv": (~held_out).sum(), "validation": held_out.sum()})
    table = pd.DataFrame({**described, "nodules": counts}).join(rows)
    write_csv(table, summary)
