"""Join the shards' features, and say how much of the collection the images cover."""

from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.features import FAMILIES
from lidc_cad.sources.folders import combined_checksum
from lidc_cad.sources.images import MISSING
from lidc_cad.stages.files import read_csv, write_csv, write_json
from lidc_cad.stages.runner import log

_MOST_WARNINGS = 10


def run(
    *,
    source: str,
    annotations: Path,
    shards: list[Path],
    left_out: list[Path],
    matches: Path,
    exclusions: Path,
    checksum: Path,
    **by_mask: Path,
) -> None:
    table = read_csv(annotations)
    excluded = pd.concat(map(read_csv, left_out)).sort_values(["reason", "item"])
    reasons = excluded.loc[excluded["item"].isin(table["annotation_id"]), "reason"].value_counts()
    if source == "idc":  # the slices that no experiment needs are absent by design
        reasons = reasons.drop(MISSING, errors="ignore")
    for reason, count in reasons.head(_MOST_WARNINGS).items():
        log.warning("WARNING: annotations left out: %d. Reason: %s", count, reason)
    if len(reasons):
        log.warning("WARNING: data/exclusions.csv lists all %d of them", reasons.sum())
    parts = [part for part in map(read_csv, shards) if len(part)]
    if not parts:
        raise InputError(
            f"{source} holds no readable CT slice or volume that any annotation was drawn on. "
            "Check the `images` setting."
        )

    measured = table[["annotation_id", "series_uid"]].merge(pd.concat(parts))
    names = [name for name in measured if name.partition("_")[0] in FAMILIES]
    for mask, path in by_mask.items():
        rows = measured[measured["mask"] == mask]
        write_csv(rows[["annotation_id"]].join(rows[names].astype(np.float32)), path)
    log.info(
        "the images cover %d of %d annotations, in %d of the %d scans with a nodule",
        *(len(rows), len(table), rows["series_uid"].nunique(), table["series_uid"].nunique()),
    )
    checksums = {"images": combined_checksum(rows["pixel_checksum"])}
    if altered := rows["altered"].sum():
        checksums["altered_pixels"] = combined_checksum(rows["pixel_checksum"][rows["altered"]])
        log.warning(
            "WARNING: annotations whose pixels are not LIDC's: %d; see data/slices.csv", altered
        )
    write_csv(rows.drop(columns=["series_uid", "mask", *names]), matches)
    write_csv(excluded, exclusions)
    write_json(checksums, checksum)
