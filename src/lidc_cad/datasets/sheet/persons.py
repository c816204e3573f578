"""Finding patient ids that may stand for one person, so that no split puts them on both sides."""

import pandas as pd

from lidc_cad.core.spelling import same_form


def persons(scans: pd.DataFrame, annotations: pd.DataFrame) -> pd.Series:
    """Return for each scan the first of the ids that are linked to its patient's.

    Ids are linked if they differ only in letter case or padding zeros, or if they share an image.
    """
    patients = scans["patient_id"]
    leader: dict[str, str] = {}

    def first(patient: str) -> str:
        while (above := leader.setdefault(patient, patient)) != patient:
            leader[patient], patient = leader[above], above
        return patient

    links = [zip(patients.map(same_form), patients, strict=True)]
    links.append(zip(scans["dicom_uid"], patients, strict=True))
    both = pd.concat(table[["pixel_checksum", "patient_id"]] for table in (scans, annotations))
    links.append(zip(both["pixel_checksum"], both["patient_id"], strict=True))
    for pairs in links:
        owners: dict[str, str] = {}
        for link, patient in (pair for pair in pairs if pair[0]):
            low, high = sorted((first(owners.setdefault(link, patient)), first(patient)))
            leader[high] = low
    return patients.map(first)
