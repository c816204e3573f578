"""Test model, radiologists and size against the diagnosis, by nodule and by patient."""

from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.evaluation.diagnosis_statistics import suspicion
from lidc_cad.reporting.diagnosis_statistics import areas_table, claims_table, roc_figure
from lidc_cad.stages.figures import write_figure
from lidc_cad.stages.files import read_csv, write_table


def run(
    *,
    model: str,
    seed: int,
    scans: Path,
    features: Path,
    patients: Path,
    matched: Path,
    by_patient: Path,
    areas: list[Path],
    claims: list[Path],
    figure: list[Path],
) -> None:
    sizes = read_csv(features)[["annotation_id", "size_equivalent_diameter"]]
    nodules = {
        "nodule": read_csv(matched),
        "patient": read_csv(by_patient).merge(read_csv(patients)),
    }
    units = {}
    for unit, rows in nodules.items():
        sized = (
            rows.merge(sizes)
            .merge(read_csv(scans)[["series_uid", "pixel_spacing"]])
            .dropna(subset="pixel_spacing")
        )
        units[unit] = suspicion(
            sized.assign(diameter=sized["size_equivalent_diameter"] * sized["pixel_spacing"])
        )
        if units[unit]["malignant"].nunique() < 2:
            raise InputError(
                f"`diagnosis_statistics` needs a benign and a malignant {unit} with pixels."
            )
    write_table(areas_table(units, model, seed), areas)
    write_table(claims_table(units, nodules["nodule"], seed), claims)
    write_figure(roc_figure(units, seed), figure)
