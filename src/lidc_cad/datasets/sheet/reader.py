"""A sheet of images, masks, readers and ratings as a `Dataset`."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Exclusion
from lidc_cad.core.scale import OUTCOME
from lidc_cad.datasets.sheet.cache import Cache
from lidc_cad.datasets.sheet.measuring import Files, warm_up
from lidc_cad.datasets.sheet.opinions import levels_of, off_scale
from lidc_cad.datasets.sheet.patient import Found, Job, Row, read_patient
from lidc_cad.datasets.sheet.persons import persons
from lidc_cad.datasets.sheet.rows import POINT, Rows, read_rows
from lidc_cad.errors import InputError
from lidc_cad.io.user_tables import numbers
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


def read_sheet(sheet: Sheet, cache: Cache, version: str, threads: int) -> Reading:
    """Read the sheet, measure the rows that the cache lacks, and group them into nodules.

    A row whose files cannot be used is left out and listed. Any other fault raises `InputError`.
    """
    rows = read_rows(sheet)
    left_out = _incomplete(rows)
    left_out |= _repeated(sheet, rows, rows.cells.index.difference(list(left_out)))
    by_patient = defaultdict(list)
    for row in _records(sheet, rows.cells.drop(list(left_out))):
        by_patient[row.patient].append(row)
    job = Job(sheet.name, sheet.modality, bool(sheet.spacing), cache, version)
    if rows.has_masks:
        warm_up(rows.has_volumes)

    # A wrong rating stops the run only in a usable row. Finding that out first spares the wait.
    doubtful = set(off_scale(sheet, rows.opinions))
    for row in sorted(r for own in by_patient.values() for r in own if r.number in doubtful):
        if read_patient([row], job).annotations:
            levels_of(sheet, rows.opinions.loc[[row.number]])

    tasks = [partial(read_patient, by_patient[patient], job) for patient in sorted(by_patient)]
    parts = in_processes(tasks, threads, "measuring")
    found = Found._make(
        [row for part in parts for row in getattr(part, name)] for name in Found._fields
    )
    left_out |= dict(found.left_out)
    exclusions = [Exclusion(f"row {number}", left_out[number]) for number in sorted(left_out)]
    if not found.annotations:
        item, reason = max(exclusions, key=lambda each: "blank" not in each.reason)
        raise InputError(f"{sheet.path} has no row that can be used. In {item}, {reason}.")
    annotations = pd.DataFrame(found.annotations)
    _check_alike(sheet, annotations)
    return Reading(
        _dataset(sheet, found, annotations, rows.opinions),
        annotations.set_index("annotation_id")["key"],
        exclusions,
        len(found.newly_measured),
        sorted(set(rows.cells["patient"]) - {""}),
        "reader" in rows.cells,
    )


def _incomplete(rows: Rows) -> dict[int, str]:
    cells = rows.cells
    needed = ["patient", *(["mask", "image"] if rows.has_masks else []), "reader"]
    reasons = {
        number: f"its {key} is blank"
        for key in reversed(needed)
        if key in cells
        for number in cells.index[cells[key] == ""]
    }
    if not rows.has_masks:
        is_blank = cells.reindex(columns=[*POINT, "nodule"], fill_value="") == ""
        is_unplaced = is_blank[POINT].any(axis=1) & is_blank["nodule"]
        reasons = dict.fromkeys(cells.index[is_unplaced], "its place is blank") | reasons
    return reasons


def _repeated(sheet: Sheet, rows: Rows, usable: pd.Index) -> dict[int, str]:
    """Find the rows in which a named reader says the same again. If it differs, stop."""
    if "reader" not in rows.cells:
        return {}
    keys = rows.cells.columns.difference(["image", "mask"] * rows.has_masks + ["diameter_mm"])
    firsts = usable.to_series().groupby([rows.cells[key][usable] for key in keys]).transform("min")
    repeats = firsts[firsts != firsts.index].to_dict()
    for number, first in repeats.items():
        if not rows.opinions.loc[number].equals(rows.opinions.loc[first]):
            raise InputError(
                f"{sheet.path}: rows {first} and {number} rate one nodule differently, but have "
                "the same reader. Remove one, or name a second reading as another reader."
            )
    return {number: f"it repeats row {first}" for number, first in repeats.items()}


def _records(sheet: Sheet, cells: pd.DataFrame) -> Iterator[Row]:
    has_masks = "mask" in cells
    text = cells.reindex(columns=list(Row._fields[1:7]), fill_value="")
    text["label"] = text["label"].str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
    if len(text) and (sizes := text.groupby(["patient", "image"]).size()).max() > MAX_ROWS_A_SCAN:
        raise InputError(
            f"{sheet.path}: a scan of {sizes.idxmax()[0]!r} is past the limit of "
            f"{MAX_ROWS_A_SCAN:,} rows."
        )
    values = pd.DataFrame(np.nan, cells.index, [*POINT, "diameter_mm", "spacing"])
    for key in cells.columns.intersection(["spacing"] if has_masks else values.columns[:4]):
        values[key] = numbers(sheet.path, cells.loc[cells[key] != "", [key]])[key]
    for number in values.index[values["spacing"] <= 0]:
        raise InputError(f"{sheet.path}, row {number}: the spacing must be above 0.")
    values["spacing"] *= sheet.spacing.millimetres if sheet.spacing else 1
    paths = cells.reindex(columns=["image_file", "mask_file"]).to_numpy().tolist()
    for number, words, files, (x, y, z, diameter, spacing) in zip(
        cells.index.tolist(),
        text.to_numpy().tolist(),
        paths,
        values.to_numpy().tolist(),
        strict=True,
    ):
        patient, image, mask, label, reader, nodule = words
        if has_masks:  # ids must not depend on how a path was typed, nor on where the folder is
            image, mask = (
                path.removeprefix(f"{sheet.root}{os.sep}").replace(os.sep, "/") for path in files
            )
        own = (
            Files(files[0], files[1], label, spacing if spacing > 0 else None)
            if has_masks
            else None
        )
        yield Row(number, patient, image, mask, label, reader, nodule, own, (x, y, z), diameter)


def _check_alike(sheet: Sheet, annotations: pd.DataFrame) -> None:
    kinds = annotations.drop_duplicates("features")["row"].tolist()
    if len(kinds) > 1:
        raise InputError(
            f"{sheet.path}: the images of rows {kinds[0]} and {kinds[1]} differ in having three "
            "dimensions, or a known spacing. Make them two data sets, or set `spacing`."
        )


def _dataset(sheet: Sheet, found: Found, drawn: pd.DataFrame, opinions: pd.DataFrame) -> Dataset:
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
