"""Set model, radiologists and diagnosis side by side: Tables 3 and 5 to 7, and Figures 5 to 7."""

from pathlib import Path
from typing import Any

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.lidc.stored_slices import StoredSlices
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.io.tables import write_csv
from lidc_cad.papers.zinovev2012 import diagnosis_tables
from lidc_cad.papers.zinovev2012.classes import CLASSES
from lidc_cad.papers.zinovev2012.confusion import SOURCES_BY_TABLE
from lidc_cad.papers.zinovev2012.diagnosis_figures import paired_bars_figure
from lidc_cad.papers.zinovev2012.outline_figures import disagreements_figure
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.experiment import StoredExperiment
from lidc_cad.runtime.messages import counted, log


def run(
    results: Path,
    name: str,
    settings: dict[str, Any],
    seed: int,
    slices: list[Path],
    outputs: Outputs,
) -> str:
    dataset, stored = StoredDataset(results), StoredExperiment(results, name, settings)
    writer, model = ResultWriter(outputs), stored.settings.lead_model.name
    diagnosed = dataset.diagnoses.merge(stored.diagnosed, on=["nodule_id", "patient_id"])
    if lost := len(dataset.diagnoses) - len(diagnosed):
        log.warning("WARNING: diagnosed nodules without features or ratings: %d", lost)

    write_csv(diagnosed, outputs["predictions_diagnosed.csv"])
    writer.table("table3_classes", diagnosis_tables.classes_table(diagnosed))
    for number, (*_, third) in SOURCES_BY_TABLE.items():
        table = diagnosis_tables.agreeing_pair_table(diagnosed, number, model)
        writer.table(f"table{number}_against_{third}", table)
    largest, slice_of = dataset.largest_slices(), StoredSlices(slices)
    writer.figure("figure5_disagreements", disagreements_figure, diagnosed, largest, slice_of)
    for stem, classes in (
        ("figure6_malignant", CLASSES[2:]),
        ("figure7_benign_indeterminate", CLASSES[:2]),
    ):
        writer.figure(stem, paired_bars_figure, diagnosed, classes, model)

    if "diagnosis_statistics" in stored.settings.reports:
        from lidc_cad.papers.zinovev2012 import diagnosis_claims as claims  # slow to import

        by_patient = stored.diagnosed.merge(dataset.diagnosed_patients)
        units = claims.cases_by_unit(dataset, nodule=diagnosed, patient=by_patient)
        writer.table("diagnosis_auc", claims.areas_table(units, model, seed))
        writer.table("diagnosis_claims", claims.claims_table(units, diagnosed, seed))
        writer.figure("diagnosis_roc", claims.roc_figure, units, seed)
    writer.close()
    return f"{writer} of {counted(len(diagnosed), 'diagnosed nodule')}"
