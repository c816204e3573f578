"""Show how far the lead model's out-of-fold predictions can be trusted."""

from pathlib import Path
from typing import Any

from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.uncertainty import Outcomes, spreads
from lidc_cad.ratings import SCALES, share_columns
from lidc_cad.reporting import uncertainty
from lidc_cad.settings import Experiment
from lidc_cad.stages.figures import write_figure
from lidc_cad.stages.files import read_csv, write_table


def run(
    *,
    settings: dict[str, Any],
    seed: int,
    cohort: Path,
    all_repeats: Path,
    figure: list[Path],
    **table_paths: list[Path],
) -> None:
    experiment, rows = Experiment(**settings), read_csv(all_repeats)
    model, shares = experiment.lead_model.name, share_columns(SCALES[experiment.rating].levels)
    rows = rows[(rows["model"] == model) & (rows["subset"] == "cv")]
    nodules = read_csv(cohort).set_index("nodule_id").loc[rows["nodule_id"]]
    outcomes = Outcomes(
        nodules["patient_id"],
        nodules[shares].to_numpy(),
        rows[shares].to_numpy(),
        nodules["n_readers"].to_numpy(),
        rows["conformal_threshold"].to_numpy(),
        Bootstrap(nodules["patient_id"], seed),
    )
    for name, table in uncertainty.tables(outcomes, model, experiment.coverage, seed).items():
        write_table(table, table_paths[name])
    write_figure(uncertainty.spread_figure(spreads(outcomes), model), figure)
