"""Predict the diagnosed nodules, and set model, radiologists and diagnosis side by side."""

from pathlib import Path
from typing import Any

from lidc_cad.evaluation.diagnosis import predict_diagnosed
from lidc_cad.reporting.diagnosis_figures import disagreements_figure, paired_bars_figure
from lidc_cad.reporting.diagnosis_tables import classes_table, crossing_table
from lidc_cad.settings import Experiment
from lidc_cad.stages.figures import backdrop_from, write_figure
from lidc_cad.stages.files import read_csv, write_csv, write_table
from lidc_cad.stages.runner import log
from lidc_cad.stages.stores import read_contours
from lidc_cad.stages.study import read_study


def run(
    *,
    settings: dict[str, Any],
    cohort: Path,
    votes: Path,
    features: Path,
    annotations: Path,
    nodules: Path,
    diagnoses: Path,
    contours: Path,
    slices: list[Path],
    predictions: Path,
    table3: list[Path],
    table5: list[Path],
    table6: list[Path],
    table7: list[Path],
    figure5: list[Path],
    figure6: list[Path],
    figure7: list[Path],
) -> None:
    experiment, values = Experiment(**settings), read_csv(features)
    model = experiment.lead_model
    matched = read_csv(diagnoses).merge(read_csv(nodules), on=["nodule_id", "patient_id"])
    usable = matched["annotation_id"].isin(values["annotation_id"]) & matched["p1"].notna()
    if not usable.all():
        log.warning("WARNING: diagnosed nodules without pixels or ratings: %d", (~usable).sum())
    study = read_study(experiment, cohort, votes, features)
    diagnosed = predict_diagnosed(matched[usable], values, study, model)
    write_csv(diagnosed, predictions)

    write_table(classes_table(diagnosed), table3)
    for number, paths in ((5, table5), (6, table6), (7, table7)):
        write_table(crossing_table(diagnosed, number, model.name), paths)

    drawn, z = read_contours(contours), read_csv(annotations).set_index("annotation_id")["z"]
    largest = {key: [c for c in drawn[key] if c.z == z[key]] for key in diagnosed["annotation_id"]}
    write_figure(disagreements_figure(diagnosed, largest, backdrop_from(slices)), figure5)
    write_figure(paired_bars_figure(diagnosed, ["malignant"], model.name), figure6)
    write_figure(paired_bars_figure(diagnosed, ["benign", "indeterminate"], model.name), figure7)
