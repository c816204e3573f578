"""LIDC as a `Dataset`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Exclusion, Mark, Slice
from lidc_cad.datasets.lidc import bundle
from lidc_cad.datasets.lidc.annotations import read_annotations
from lidc_cad.datasets.lidc.diagnoses import CLASS_OF_CODE, match_diagnoses
from lidc_cad.datasets.lidc.pylidc_db import all_slice_positions
from lidc_cad.datasets.lidc.scales import MALIGNANCY, SCALES
from lidc_cad.datasets.lidc.scans import scan_table
from lidc_cad.errors import InputError
from lidc_cad.io.folders import file_checksum
from lidc_cad.nodules.tables import nodule_tables


class Lidc(Dataset):
    """A data set whose features come from the bundle, if its outlines are LIDC's own."""

    def features(self, kind: str) -> pd.DataFrame:
        return bundle.features(bundle.keys(self, kind), kind)


class Sources(NamedTuple):
    """What the files held beside the data set."""

    marks: list[Mark]
    exclusions: list[Exclusion]
    checksums: dict[str, str]


def read_lidc(
    annotations: str = "pylidc",
    diagnosis: str = "bundled",
    slices: Callable[[], Iterable[Slice]] = list,
) -> tuple[Lidc, Sources]:
    """Read outlines, ratings and diagnoses from where the settings of those names say.

    `slices` lists the images. It is called only for the headers of scans that are not LIDC's.
    """
    reading, positions = read_annotations(annotations), all_slice_positions()
    if not reading.annotations:
        raise InputError(f"{annotations} holds no rated outline of a nodule.")
    scans = scan_table(reading.readers, slices)
    tables = nodule_tables(reading, scans, MALIGNANCY, positions)

    if diagnosis == "bundled":
        patients, digest = bundle.diagnoses(), bundle.checksum()
    else:
        from lidc_cad.datasets.lidc.diagnosis_sheet import read_diagnoses  # slow to import

        patients, digest = read_diagnoses(Path(diagnosis)), file_checksum(Path(diagnosis))
    matches, unmatched = match_diagnoses(patients, tables.nodules)
    classes = patients["patient_code"].fillna(0).map(CLASS_OF_CODE)

    dataset = Lidc(
        SCALES,
        scans,
        **tables._asdict(),
        diagnoses=matches,
        diagnosed_patients=patients[["patient_id"]].assign(diagnosis=classes),
        contours={each.id: list(each.contours) for each in reading.annotations},
        slice_positions=positions,
    )
    checksums = {"annotations": reading.checksum, "diagnosis": digest}
    return dataset, Sources(reading.marks, reading.exclusions + unmatched, checksums)
