"""Read the diagnoses, and match each to a nodule where only one can be meant."""

from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.lidc import bundle
from lidc_cad.datasets.lidc.diagnoses import CLASS_OF_CODE, match_diagnoses
from lidc_cad.datasets.lidc.diagnosis_sheet import read_diagnoses
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.io.atomic import write_json
from lidc_cad.io.folders import file_checksum
from lidc_cad.io.tables import write_csv, write_exclusions


def run(results: Path, diagnosis: str, outputs: Outputs) -> str:
    if diagnosis == "bundled":
        patients, checksum = bundle.diagnoses(), bundle.checksum()
    else:
        patients, checksum = read_diagnoses(Path(diagnosis)), file_checksum(Path(diagnosis))
    matches, left_out = match_diagnoses(patients, StoredDataset(results).nodules)
    classes = patients["patient_code"].fillna(0).map(CLASS_OF_CODE)
    write_csv(matches, outputs["diagnoses.csv"])
    write_csv(patients[["patient_id"]].assign(diagnosis=classes), outputs["diagnosed_patients.csv"])
    write_exclusions(left_out, outputs["diagnosis.exclusions.csv"])
    write_json({"diagnosis": checksum}, outputs["diagnosis.checksums.json"])
    return f"{len(matches)} of {len(patients)} diagnoses match one nodule"
