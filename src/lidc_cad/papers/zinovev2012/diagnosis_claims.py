"""ROC against the diagnosis, and the tests of the paper's claims."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.core.dataset import Dataset
from lidc_cad.errors import InputError
from lidc_cad.features import MASKS
from lidc_cad.papers.zinovev2012 import diagnosis_statistics as statistics
from lidc_cad.reporting.outcomes import roc_panel
from lidc_cad.reporting.style import PAGE_WIDTH, styled
from lidc_cad.reporting.table import INTERVALS, Table, p_value, with_interval


def cases_by_unit(dataset: Dataset, **predicted: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Score the predictions by nodule and by patient, with each nodule's size in millimetres."""
    sizes = dataset.features(MASKS[0])[["annotation_id", "size_equivalent_diameter"]]
    spacings, units = dataset.scans[["series_uid", "pixel_spacing"]].dropna(), {}
    for unit, rows in predicted.items():
        sized = rows.merge(sizes).merge(spacings)
        diameters = sized["size_equivalent_diameter"] * sized["pixel_spacing"]
        units[unit] = statistics.suspicion(sized.assign(diameter=diameters))
        if units[unit]["malignant"].nunique() < 2:
            raise InputError(
                f"`diagnosis_statistics` needs a benign and a malignant {unit} with pixels."
            )
    return units


def areas_table(units: Mapping[str, pd.DataFrame], model: str, seed: int) -> Table:
    """Lay out each source's AUC for the diagnosis.

    `units` holds the cases by nodule and by patient.
    """
    data = pd.concat({unit: statistics.areas(cases, seed) for unit, cases in units.items()})
    data = data.reset_index(0, names=["unit", ""]).reset_index(drop=True)
    shown = pd.DataFrame(
        {
            "By": [
                f"{r.unit} ({r.malignant} malignant, {r.benign} benign)" for r in data.itertuples()
            ],
            "Source": data["measure"],
            "AUC": with_interval(data.assign(metric="fine"), "value"),
            "p": data["p"].map(p_value),
        }
    )
    note = (
        f"The model is {model}, fitted without the patient. It and the radiologists are scored by "
        "their mean rating, size by the equivalent diameter in mm, and a patient by their most "
        f"suspicious nodule. Differences are paired. {INTERVALS}"
    )
    return Table("Separating malignant from benign diagnoses", data, shown, note)


def claims_table(units: Mapping[str, pd.DataFrame], nodules: pd.DataFrame, seed: int) -> Table:
    known = nodules[nodules["diagnosis"] != "indeterminate"]
    confident, fewer = "Errors come with low confidence", "The model has fewer false positives"
    references = {
        "benign or malignant calls against the diagnosis": (
            known[known["model"] != "indeterminate"],
            "diagnosis",
        ),
        "the same, with indeterminate calls as errors": (known, "diagnosis"),
        "all calls against the radiologists": (nodules, "radiologists"),
    }
    tests = [
        *(
            (confident, what, statistics.confidence(*against, seed))
            for what, against in references.items()
        ),
        *(
            (
                fewer,
                f"benign {unit}s called malignant, by model and by radiologists",
                statistics.false_positives(cases),
            )
            for unit, cases in units.items()
        ),
    ]
    data = pd.DataFrame(
        {"claim": claim, "compared": what, **result} for claim, what, result in tests
    )
    direction = (data["first"] < data["second"]).map({True: "supported", False: "contradicted"})
    data["verdict"] = direction.where(data["p"] < 0.05, "not shown")
    shown = data[["claim", "compared", "cases"]].rename(columns=str.capitalize)
    shown["Values"] = [f"{row.first:.2g} and {row.second:.2g}" for row in data.itertuples()]
    shown["p"], shown["Verdict"] = data["p"].map(p_value), data["verdict"]
    note = (
        "Confidence is the share of the predicted class, given when wrong and when right, and "
        "tested by resampling patients. False "
        "positives are tested by McNemar's exact test. A verdict needs p below 0.05."
    )
    return Table("The paper's claims about diagnosis", data, shown, note)


@styled
def roc_figure(units: Mapping[str, pd.DataFrame], seed: int) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 3.7))
    for axes, (unit, cases) in zip(figure.subplots(1, len(units)), units.items(), strict=True):
        scores = {source: cases[source].to_numpy() for source in statistics.SOURCES}
        roc_panel(axes, cases["patient_id"], cases["malignant"].to_numpy(), scores, seed)
        axes.set_title(f"By {unit}, n = {len(cases)}")
    figure.suptitle("ROC against the diagnosis, with pointwise 95% bands")
    return figure
