"""Set this run beside the paper."""

from pathlib import Path
from typing import Any

import pandas as pd

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.evaluation.intervals import score_table
from lidc_cad.nodules.cohort import NO_PIXELS
from lidc_cad.papers.zinovev2012 import audit, audit_tables, claims, leaf_sizes
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.experiment import StoredExperiment


def run(results: Path, name: str, settings: dict[str, Any], seed: int, outputs: Outputs) -> str:
    stored, writer = StoredExperiment(results, name, settings), ResultWriter(outputs)
    experiment, totals = stored.settings, stored.predictions.patient_totals()
    by_split, by_mask = (
        {
            getattr(experiment, key): totals,
            getattr(experiment.switched(key), key): stored.switched_totals(key),
        }
        for key in ("split", "mask")
    )
    diagnosed = StoredDataset(results).diagnoses.merge(
        stored.diagnosed, on=["nodule_id", "patient_id"]
    )
    scores, steps = score_table(totals, seed), stored.flow.set_index("step")
    counts = {**steps.iloc[-1], "diagnosed nodules": len(diagnosed)}
    by_leaf = pd.DataFrame(stored.fits.leaf_sizes)
    tables = {
        "paper": audit_tables.paper_table(scores),
        **audit_tables.comparisons(totals, by_split, by_mask, seed),
        "training": audit_tables.training_table(scores),
        "leaf_sizes": leaf_sizes.leaf_sizes_table(by_leaf),
        "ties": audit_tables.ties_table(scores),
        "counts": audit_tables.counts_table(counts, diagnosed),
    }
    for stem, table in tables.items():
        writer.table(stem, table)
    writer.figure("paper", audit.figure, scores)
    writer.figure("leaf_sizes", leaf_sizes.leaf_sizes_figure, by_leaf)
    without_pixels = -int(steps["nodules"].diff()[NO_PIXELS])
    markdown, opening = audit.page(tables, experiment, without_pixels, by_leaf)
    writer.text("audit", markdown, **opening)
    found = claims.claims_table(tables, diagnosed, seed)
    writer.table(
        "claims",
        found,
        heading=claims.verdict(found),
        paragraphs=opening["paragraphs"],
        warnings=opening["warnings"],
    )
    writer.close()
    is_within = tables["paper"].data["verdict"].str.startswith("within")
    return f"our intervals hold {is_within.sum()} of the paper's {len(is_within)} scores"
