"""Set this run beside the paper."""

from pathlib import Path
from typing import Any

from lidc_cad.evaluation.intervals import score_table
from lidc_cad.nodules.cohort import NO_PIXELS
from lidc_cad.reporting import audit, audit_tables
from lidc_cad.settings import Experiment
from lidc_cad.stages.figures import write_figure
from lidc_cad.stages.files import read_csv, write_table, write_text


def run(
    *,
    settings: dict[str, Any],
    seed: int,
    totals: Path,
    other_split: Path,
    other_mask: Path,
    flow: Path,
    diagnosed: Path,
    page: Path,
    figure: list[Path],
    **table_paths: list[Path],
) -> None:
    experiment, main, nodules = Experiment(**settings), read_csv(totals), read_csv(diagnosed)
    by_split = {experiment.split: main, experiment.switched("split").split: read_csv(other_split)}
    by_mask = {experiment.mask: main, experiment.switched("mask").mask: read_csv(other_mask)}
    scores = score_table(main, seed)
    steps = read_csv(flow).set_index("step")
    counts = {**steps.iloc[-1], "diagnosed nodules": len(nodules)}
    tables = {
        "paper": audit_tables.paper_table(scores),
        **audit_tables.comparisons(main, by_split, by_mask, seed),
        "training": audit_tables.training_table(scores),
        "ties": audit_tables.ties_table(scores),
        "counts": audit_tables.counts_table(counts, nodules),
    }
    for name, table in tables.items():
        write_table(table, table_paths[name])
    write_figure(audit.figure(scores), figure)
    without_pixels = -int(steps["nodules"].diff()[NO_PIXELS])
    link = figure[0].relative_to(page.parent).as_posix()
    write_text(audit.page(tables, experiment, without_pixels, link), page)
