"""Read the diagnoses and match them to nodules."""

from pathlib import Path

from lidc_cad.nodules.diagnosis import CLASS_OF_CODE, match_diagnoses
from lidc_cad.sources import bundle
from lidc_cad.sources.diagnosis_sheet import read_diagnoses
from lidc_cad.sources.folders import file_checksum
from lidc_cad.stages.files import read_csv, write_csv, write_exclusions, write_json
from lidc_cad.stages.runner import log


def run(
    *,
    source: str,
    nodules: Path,
    diagnoses: Path,
    by_patient: Path,
    exclusions: Path,
    checksum: Path,
) -> None:
    if source == "bundled":
        patients, digest = bundle.diagnoses(), bundle.checksum()
    else:
        patients, digest = read_diagnoses(Path(source)), file_checksum(Path(source))
    matches, left_out = match_diagnoses(patients, read_csv(nodules))
    log.info("%d of %d diagnoses match one nodule", len(matches), len(patients))
    write_csv(matches, diagnoses)
    classes = patients["patient_code"].fillna(0).map(CLASS_OF_CODE)
    write_csv(patients[["patient_id"]].assign(diagnosis=classes), by_patient)
    write_exclusions(left_out, exclusions)
    write_json({"diagnosis": digest}, checksum)
