"""Set the active ensemble's picks beside random ones."""

from pathlib import Path
from typing import Any

from lidc_cad.evaluation.learning_curve import learning_curve
from lidc_cad.evaluation.protocol import split
from lidc_cad.reporting.leaderboard import learning_curve_figure, learning_curve_table
from lidc_cad.settings import Experiment
from lidc_cad.stages.figures import write_figure
from lidc_cad.stages.files import write_table
from lidc_cad.stages.study import read_study


def run(
    *,
    settings: dict[str, Any],
    seed: int,
    threads: int,
    table: list[Path],
    figure: list[Path],
    **study_files: Any,
) -> None:
    experiment = Experiment(**settings)
    study, _ = read_study(experiment, **study_files)
    model = next(model for model in experiment.models if model.type == "active")
    curve = learning_curve(study, model, split(study, experiment, seed, repeat=1), seed, threads)
    write_table(learning_curve_table(curve), table)
    write_figure(learning_curve_figure(curve), figure)
