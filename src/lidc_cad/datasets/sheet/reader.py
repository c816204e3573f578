"""A sheet of images, masks, readers and ratings as a `Dataset`."""

from collections import Counter, defaultdict
from functools import partial
from typing import NamedTuple

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Exclusion
from lidc_cad.core.scale import OUTCOME
from lidc_cad.core.spelling import same_form
from lidc_cad.datasets.sheet.cache import Cache
from lidc_cad.datasets.sheet.measuring import warm_up
from lidc_cad.datasets.sheet.opinions import levels_of, off_scale
from lidc_cad.datasets.sheet.patient import Job, read_patient
from lidc_cad.datasets.sheet.persons import persons
from lidc_cad.datasets.sheet.records import records
from lidc_cad.datasets.sheet.rows import Rows, read_rows
from lidc_cad.datasets.sheet.scan_tables import Tables
from lidc_cad.errors import InputError
from lidc_cad.nodules.tables import OVERLAPS, with_readers
from lidc_cad.runtime.processes import in_processes
from lidc_cad.settings.dataset import Sheet

MAX_ROWS_A_SCAN = 2000  # every two are compared
_SCANS = ["series_uid", "patient_id", "image", "dimensions", "pixel_spacing", "slice_spacing"]
_SCANS += ["slice_thickness", "contrast", "manufacturer", "readers", "dicom_uid", "pixel_checksum"]


class Reading(NamedTuple):
    dataset: Dataset  # without contours
    keys: pd.Series  # by annotation, its file in the cache
    left_out: list[Exclusion]
    newly_measured: int
    patients: list[str]  # all that the sheet names
    has_named_readers: bool
    negatives: list[str]  # the values that were read as the negative outcome


def read_sheet(sheet: Sheet, cache: Cache, version: str, threads: int) -> Reading:
    """Read the sheet, measure the rows that the cache lacks, and group them into nodules.

    A row whose files cannot be used is left out and listed. Any other fault raises `InputError`.
    """
    rows = read_rows(sheet)
    parsed = list(
        records(rows.cells, sheet.root, sheet.spacing.millimetres if sheet.spacing else 1)
    )
    for row in (row for row in parsed if row.blank == "patient"):
        raise InputError(
            f"{sheet.path}, row {row.number}: the patient is blank. Fill in every row, "
            "without merging cells."
        )
    left_out = {row.number: f"its {row.blank} is blank" for row in parsed if row.blank}
    left_out |= _repeated(sheet, rows, rows.cells.index.difference(list(left_out)))
    by_patient = defaultdict(list)
    for row in (row for row in parsed if row.number not in left_out):
        if row.fault:
            raise InputError(f"{sheet.path}, row {row.number}: {row.fault}.")
        by_patient[row.patient].append(row)
    for (patient, _), count in Counter(
        (row.patient, row.image) for row in parsed if row.patient
    ).items():
        if count > MAX_ROWS_A_SCAN:
            raise InputError(
                f"{sheet.path}: a scan of {patient!r} has over {MAX_ROWS_A_SCAN:,} rows, the limit."
            )
    job = Job(sheet.name, sheet.modality, bool(sheet.spacing), cache, version)
    if rows.has_images:
        warm_up(rows.has_volumes)

    # A wrong rating stops the run only in a usable row. Finding that out first spares the wait.
    doubtful = set(off_scale(sheet, rows.opinions))
    for row in sorted(r for own in by_patient.values() for r in own if r.number in doubtful):
        if read_patient([row], job).tables.annotations:
            levels_of(sheet, rows.opinions.loc[[row.number]].assign(**{OUTCOME: ""}))

    tasks = [partial(read_patient, by_patient[patient], job) for patient in sorted(by_patient)]
    parts = in_processes(tasks, threads, "measuring")
    found = Tables._make(
        [row for part in parts for row in getattr(part.tables, name)] for name in Tables._fields
    )
    left_out |= {number: reason for part in parts for number, reason in part.left_out.items()}
    exclusions = [Exclusion(f"row {number}", left_out[number]) for number in sorted(left_out)]
    if not found.annotations:
        item, reason = max(exclusions, key=lambda each: "blank" not in each.reason)
        raise InputError(f"{sheet.path} has no row that can be used. In {item}, {reason}.")
    annotations = pd.DataFrame(found.annotations)
    _check_alike(sheet, annotations)
    dataset, negatives = _dataset(sheet, found, annotations, rows.opinions), set()
    if sheet.outcome:
        is_negative = dataset.annotations[OUTCOME] == sheet.outcome.scale.levels[0]
        negatives = set(
            map(same_form, rows.opinions[OUTCOME][dataset.annotations["row"][is_negative]])
        )
    return Reading(
        dataset,
        annotations.set_index("annotation_id")["key"],
        exclusions,
        sum(part.newly_measured for part in parts),
        sorted(set(rows.cells["patient"]) - {""}),
        "reader" in rows.cells,
        sorted(negatives),
    )


def _repeated(sheet: Sheet, rows: Rows, usable: pd.Index) -> dict[int, str]:
    """Find the rows in which a named reader says the same again. If it differs, stop."""
    if "reader" not in rows.cells:
        return {}
    keys = rows.cells.columns.difference(["image", "mask"] * rows.has_images + ["diameter_mm"])
    firsts = usable.to_series().groupby([rows.cells[key][usable] for key in keys]).transform("min")
    repeats = firsts[firsts != firsts.index].to_dict()
    for number, first in repeats.items():
        if not rows.opinions.loc[number].equals(rows.opinions.loc[first]):
            raise InputError(
                f"{sheet.path}: rows {first} and {number} rate one nodule differently, but have "
                "the same reader. Remove one, or name a second reading as another reader."
            )
    return {number: f"it repeats row {first}" for number, first in repeats.items()}


def _check_alike(sheet: Sheet, annotations: pd.DataFrame) -> None:
    kinds = annotations.drop_duplicates("features")["row"].tolist()
    if len(kinds) > 1:
        raise InputError(
            f"{sheet.path}: the images of rows {kinds[0]} and {kinds[1]} differ in having three "
            "dimensions, or a known spacing. Make them two data sets, or set `spacing`."
        )


def _dataset(sheet: Sheet, found: Tables, drawn: pd.DataFrame, opinions: pd.DataFrame) -> Dataset:
    levels = levels_of(sheet, opinions.loc[sorted(drawn["row"])])
    annotations = (
        drawn.loc[:, :"z"].join(levels, on="row").join(drawn.loc[:, "width":"pixel_checksum"])
    )
    annotations = annotations.round({"diameter_mm": 3, "volume_mm3": 2})
    if sheet.outcome:
        annotations[OUTCOME] = _one_outcome(sheet, annotations)
    verdicts = pd.DataFrame(
        found.verdicts, columns=["nodule_id", "reader", "verdict", "annotation_id"]
    )
    overlaps = pd.DataFrame(found.overlaps, columns=OVERLAPS).astype(
        {"dice": float, "jaccard": float}
    )
    shown = next(iter(sheet.targets.values()), None)
    nodules = with_readers(pd.DataFrame(found.nodules), annotations, verdicts, overlaps, shown)
    nodules = nodules.drop(columns=["n_small", "n_non_nodule"])
    unknown = {"dicom_uid": "", "pixel_checksum": ""}
    scans = pd.DataFrame([unknown | scan for scan in found.scans], columns=_SCANS)
    scans["person"] = persons(scans, annotations)
    # A series keeps DICOM's own UID, unless the sheet gives it to two patients.
    own = scans.query("dicom_uid != ''").drop_duplicates("dicom_uid", keep=False)
    uids = dict(zip(own["series_uid"], own["dicom_uid"], strict=True))
    for table in (scans, nodules, annotations):
        table["series_uid"] = [uids.get(each, each) for each in table["series_uid"]]
    return Dataset(sheet.scales, scans, nodules, annotations, verdicts, overlaps.round(4), {}, {})


def _one_outcome(sheet: Sheet, annotations: pd.DataFrame) -> pd.Series:
    """Give every row its nodule's outcome, which any of them may hold."""
    by_nodule = annotations.groupby("nodule_id")
    for _, rows in annotations[by_nodule[OUTCOME].transform("nunique") > 1].groupby("nodule_id"):
        listed = " and ".join(map(str, sorted(rows.dropna(subset=OUTCOME)["row"])))
        raise InputError(f"{sheet.path}: rows {listed} are one nodule, but their outcomes differ.")
    return by_nodule[OUTCOME].transform("first")
