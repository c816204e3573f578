"""Write the tables of features: from the shards that were measured, or from the bundle."""

from functools import partial
from pathlib import Path

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import Outputs, features_file
from lidc_cad.core.records import Exclusion
from lidc_cad.datasets.lidc import MISSING, bundle
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.errors import InputError
from lidc_cad.features import ALL_FAMILIES, MASKS, id_column
from lidc_cad.io.atomic import write_json
from lidc_cad.io.folders import combined_checksum
from lidc_cad.io.ledger import Ledger
from lidc_cad.io.tables import read_columns, write_csv
from lidc_cad.runtime.messages import counted, log
from lidc_cad.runtime.processes import if_forked, in_processes

_MOST_WARNINGS = 10


def run(
    results: Path,
    region: str | None,
    images: str,
    shards: list[Path],
    left_out: list[Path],
    threads: int,
    outputs: Outputs,
) -> str:
    """With a `region`, write its 3D features. Without, write the 63."""
    dataset, kinds = StoredDataset(results), [region] if region else MASKS
    measured = pd.concat(map(read_columns, shards)) if shards else None
    excluded = pd.concat(
        [pd.DataFrame(columns=Exclusion._fields), *map(read_columns, left_out)]
    ).astype(str)
    if region:
        excluded = excluded[excluded.get("measured_on", excluded["item"]) == region].sort_values(
            "item"
        )
        write_csv(excluded[list(Exclusion._fields)], outputs[f"{region}.exclusions.csv"])
    else:
        _note_slices(dataset, images, measured, excluded.sort_values(["reason", "item"]), outputs)

    keys = bundle.keys(dataset, kinds[0]) if measured is None else {}
    tables = [
        bundle.features(keys, k) if measured is None else _rows(dataset, measured, k) for k in kinds
    ]
    key, table = id_column(kinds[0]), tables[0]
    names = [name for name in table if name.partition("_")[0] in ALL_FAMILIES]
    paths = (outputs[Path(features_file(kind)).name] for kind in kinds)
    writes = [partial(write_csv, t[[key, *names]], p) for t, p in zip(tables, paths, strict=True)]
    in_processes(writes, if_forked(threads), "writing")

    whole, unit = dataset.annotations[key].nunique(), key.removesuffix("_id")
    if measured is None:
        return f"{len(names)} features of {counted(whole, unit)}, from the bundle"
    return f"{len(names)} features; the images cover {len(table):,} of {counted(whole, unit)}"


def _rows(dataset: Dataset, measured: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Return those of one mask convention or region, in the order of the annotations."""
    own = measured[measured["measured_on"] == kind].astype({"id": str}).drop(columns="measured_on")
    in_order = dataset.annotations[[id_column(kind)]].drop_duplicates()
    return in_order.merge(own.rename(columns={"id": id_column(kind)}))


def _note_slices(
    dataset: StoredDataset,
    images: str,
    measured: pd.DataFrame | None,
    excluded: pd.DataFrame,
    outputs: Outputs,
) -> None:
    """Write which slices were measured, their checksum, the nodules' places, and the rest."""
    if measured is None:
        Ledger(dataset.results).remove(
            dataset.folder / f"{name}.csv" for name in ("slices", "coordinates")
        )
        checksums = {"images": bundle.checksum()}
    else:
        _warn_of_losses(
            excluded[excluded["item"].isin(dataset.annotations["annotation_id"])], images
        )
        if measured.empty:
            raise InputError(
                f"{images} holds no readable CT slice or volume that any annotation was drawn on. "
                "Check the `images` setting."
            )
        slices = _rows(dataset, measured, MASKS[0]).loc[:, :"altered"].astype({"altered": bool})
        checksums = {"images": combined_checksum(slices["pixel_checksum"])}
        if len(altered := slices["pixel_checksum"][slices["altered"]]):
            checksums["altered_pixels"] = combined_checksum(altered)
            log.warning(
                "WARNING: annotations whose pixels are not LIDC's: %d; see data/slices.csv",
                len(altered),
            )
        write_csv(slices, outputs["slices.csv"])
        nodules = dataset.nodules[["nodule_id", "patient_id", "series_uid", "annotation_id"]]
        places = _rows(dataset, measured, MASKS[0])[["annotation_id", "x", "y", "z"]]
        write_csv(nodules.merge(places).drop(columns="annotation_id"), outputs["coordinates.csv"])
    write_csv(excluded, outputs["images.exclusions.csv"])
    write_json(checksums, outputs["images.checksums.json"])


def _warn_of_losses(lost: pd.DataFrame, images: str) -> None:
    reasons = lost["reason"].value_counts()
    if images == "idc":  # the slices that no experiment needs are absent by design
        reasons = reasons.drop(MISSING, errors="ignore")
    for reason, count in reasons.head(_MOST_WARNINGS).items():
        log.warning("WARNING: annotations left out: %d. Reason: %s", count, reason)
    if len(reasons):
        log.warning("WARNING: data/exclusions.csv lists all %d of them", reasons.sum())
