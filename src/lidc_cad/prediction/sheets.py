"""Reading a sheet of nodules to predict."""

import os
from collections import defaultdict
from pathlib import Path

import pandas as pd

from lidc_cad.core.records import DICOM
from lidc_cad.datasets.lidc import UID_ROOT
from lidc_cad.datasets.sheet.records import POINT, Row, records
from lidc_cad.datasets.sheet.rows import MAX_ROWS
from lidc_cad.errors import InputError
from lidc_cad.io.folders import files_under
from lidc_cad.io.image_index import index_files
from lidc_cad.io.paths import files_of, located
from lidc_cad.io.user_tables import plain, read_user_table

_OTHER_TITLES = {
    "seriesuid": "series_uid",
    "coordx": "x",
    "coordy": "y",
    "coordz": "z",
    "patient_id": "patient",
}
_COLUMNS = ["patient", "image", "series_uid", "mask", "label", *POINT, "diameter_mm", "spacing"]
KEPT = ["nodule_id", "nodule", "reader"]  # passed on as they are


def rows_to_predict(
    table: str | Path | pd.DataFrame, images: Path | None
) -> list[tuple[Row, dict[str, str]]]:
    """Return each row, and those of its cells that go into the table of predictions as they are."""
    if images and not images.is_dir():
        raise InputError(f"--images {images} is not a folder.")
    if isinstance(table, pd.DataFrame):
        source, root = "the table", images or Path()
        text = table.astype(object).fillna("").map(lambda cell: str(cell).strip())
        text = text.rename(columns=lambda title: plain(str(title))).set_axis(
            range(2, len(table) + 2)
        )
    else:
        source, root = str(table), images or Path(table).expanduser().parent
        text = read_user_table(
            Path(table).expanduser(), ["patient", "patient_id", "seriesuid", "series_uid", "image"]
        )
    text = text.rename(
        columns={k: title for k, title in _OTHER_TITLES.items() if title not in text}
    )
    if not 0 < len(text) <= MAX_ROWS:
        raise InputError(f"{source} must have from 1 to {MAX_ROWS:,} rows, not {len(text):,}.")
    cells = text[text.columns.intersection(_COLUMNS)].copy()
    names = cells.reindex(columns=["patient", "series_uid", "image"], fill_value="")
    cells["patient"] = [next(filter(None, each), "") for each in names.to_numpy()]
    needs = {
        "a column titled image, or seriesuid": "image" in cells or "series_uid" in cells,
        "a column titled mask, or x, y and z": "mask" in cells or set(POINT) <= set(cells),
        "--images, the folder to find its series in": "image" in cells or bool(images),
    }
    for need in (need for need, is_met in needs.items() if not is_met):
        raise InputError(f"{source} needs {need}.")
    named = cells.reindex(columns=["image", "mask"], fill_value="")
    paths = located(named.to_numpy().ravel(), root) | {"": ""}
    cells["image_file"], cells["mask_file"] = named["image"].map(paths), named["mask"].map(paths)
    faults = {}
    if images and "series_uid" in cells and (is_unnamed := named["image"] == "").any():
        uids = cells["series_uid"][is_unnamed]
        cells.loc[is_unnamed, "image_file"] = uids.map(defaultdict(str, _series_in(images)))
        lost = uids[(cells["image_file"] == "") & (uids != "")]
        faults = {at: f"{images} holds no CT of the series {uid}" for at, uid in lost.items()}
    kept = text[text.columns.intersection(KEPT)].to_dict("index")
    rows = (
        r._replace(blank="", fault=faults[r.number]) if r.number in faults else r
        for r in records(cells, root)
    )
    return [(row, kept.get(row.number, {})) for row in rows]


def _series_in(folder: Path) -> dict[str, str]:
    """Find each series' DICOM folder or, failing that, the volume that is named for it."""
    dicom, volumes = defaultdict(set), defaultdict(list)
    for entry in index_files(files_under(folder), UID_ROOT)[0]:
        if entry.kind == DICOM:
            dicom[entry.series_uid].add(Path(entry.path).parent)
        else:
            volumes[entry.series_uid].append(entry.path)
    # LUNA16's masks of the lungs have the same names as its scans, and are far smaller.
    found = {uid: max(paths, key=_bytes) for uid, paths in volumes.items()}
    return found | {uid: os.path.commonpath(list(parents)) for uid, parents in dicom.items()}


def _bytes(path: str) -> int:
    return sum(file.stat().st_size for file in map(Path, files_of(path)) if file.is_file())
