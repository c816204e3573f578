"""One patient's rows: measured unless the cache has them, and sorted into scans."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from lidc_cad.datasets.sheet.cache import Cache
from lidc_cad.datasets.sheet.measuring import Measured, measure_drawing
from lidc_cad.datasets.sheet.records import Row
from lidc_cad.datasets.sheet.scan_tables import MeasuredRow, Tables, add_scan
from lidc_cad.errors import InputError, ModalityError
from lidc_cad.io.folders import files_fingerprint
from lidc_cad.io.paths import files_of
from lidc_cad.io.scans import ScanOpener


class Job(NamedTuple):
    """What is the same for all of a sheet's patients."""

    name: str
    modality: str
    needs_spacing: bool
    cache: Cache
    version: str  # of the code that measures


class Patient(NamedTuple):
    tables: Tables
    left_out: dict[int, str]  # the reason, by row
    newly_measured: int


def read_patient(rows: Sequence[Row], job: Job) -> Patient:
    opener, scans, left_out, new = ScanOpener(job.modality), defaultdict(list), {}, 0
    fingerprint = cache(lambda path: files_fingerprint(files_of(path)))
    for row in sorted(rows, key=lambda row: row.image):
        if not (drawing := row.drawing):
            scans[row.image, ""].append(MeasuredRow(row))
            continue
        key = Cache.key(
            job.version,
            job.modality,
            drawing,
            fingerprint(drawing.image),
            fingerprint(drawing.mask),
        )
        try:
            if stored := job.cache.get(key):
                measured = Measured.from_json(stored)
            else:
                job.cache.put(key, (measured := measure_drawing(drawing, opener)).to_json())
                new += 1
            if job.needs_spacing and np.isnan(measured.diameter_mm):
                raise InputError("its spacing is blank")
        except InputError as error:
            advice = f". The data set's `modality` is {job.modality}" * isinstance(
                error, ModalityError
            )
            left_out[row.number] = str(error).removesuffix(".") + advice
            continue
        # Each reader may have been given a copy of the image under another name.
        scan = measured.scan["pixel_checksum"] or row.image, measured.scan["dicom_uid"]
        scans[scan].append(MeasuredRow(row, key, measured))
    tables = Tables([], [], [], [], [])
    for members in scans.values():
        add_scan(sorted(members, key=lambda each: each.row.number), job.name, tables)
    return Patient(tables, left_out, new)
