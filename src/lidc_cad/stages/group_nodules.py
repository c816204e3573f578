"""Read the annotations and group them into nodules."""

from pathlib import Path

import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.nodules.tables import annotation_table, nodule_table
from lidc_cad.sources.lidc_xml import read_xml
from lidc_cad.sources.pylidc_db import lidc_scans, lidc_spacings, read_pylidc
from lidc_cad.stages.files import write_csv, write_exclusions, write_json
from lidc_cad.stages.runner import log
from lidc_cad.stages.stores import read_slices, write_contours


def run(
    *,
    source: str,
    slices: list[Path],
    scans: Path,
    annotations: Path,
    nodules: Path,
    contours: Path,
    exclusions: Path,
    checksum: Path,
) -> None:
    reading = read_pylidc() if source == "pylidc" else read_xml(Path(source))
    if not reading.annotations:
        raise InputError(f"{source} holds no rated outline of a nodule.")
    scan_rows = _scan_table(reading.series_uids, slices)
    patients = dict(zip(scan_rows["series_uid"], scan_rows["patient_id"], strict=True))
    annotation_rows = annotation_table(reading.annotations, patients)
    nodule_rows = nodule_table(annotation_rows)
    counts = map(len, (annotation_rows, nodule_rows, scan_rows))
    log.info("%d annotations of %d nodules in %d scans", *counts)

    write_csv(scan_rows, scans)
    write_csv(annotation_rows, annotations)
    write_csv(nodule_rows, nodules)
    write_contours(reading.annotations, contours)
    write_exclusions(reading.exclusions, exclusions)
    write_json({"annotations": reading.checksum}, checksum)


def _scan_table(series_uids: list[str], slices: list[Path]) -> pd.DataFrame:
    """The XML names no patient. LIDC's scans are known; for any other, ask its images."""
    scans = pd.DataFrame({"series_uid": series_uids}).merge(lidc_scans(), how="left")
    if scans["patient_id"].isna().any():
        named = {entry.series_uid: entry.patient_id for entry in read_slices(slices)}
        fallback = scans["series_uid"].map(lambda uid: named.get(uid) or uid)
        scans["patient_id"] = scans["patient_id"].fillna(fallback)
    scans["first_release"] = scans["first_release"].eq(True)
    return scans.merge(lidc_spacings(), how="left").sort_values(["patient_id", "series_uid"])
