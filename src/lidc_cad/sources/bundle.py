"""What this pipeline measured on LIDC's images, shipped so that a first run needs none."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.sources.folders import combined_checksum, file_checksum
from lidc_cad.sources.records import Contour, Exclusion

FOLDER = Path(__file__).parents[1] / "bundle"


def region_keys(annotations: pd.DataFrame, contours: Mapping[str, Iterable[Contour]]) -> list[str]:
    """Name each annotation's region on its largest slice; an edited outline gets another name."""
    keys = []
    for key, z in zip(annotations["annotation_id"], annotations["z"], strict=True):
        drawn = repr([(c.inclusion, c.points.tolist()) for c in contours[key] if c.z == z])
        keys.append(f"{key}@{float(z)}#{hashlib.sha256(drawn.encode()).hexdigest()[:8]}")
    return keys


def features(keys: Sequence[str], mask: str) -> pd.DataFrame:
    """Give a row for each of `region_keys`, measured under one mask convention."""
    table = all_features(mask)
    if unknown := sorted(set(keys) - set(table.index)):
        raise InputError(
            f"{len(unknown)} of the outlines, such as {unknown[0].partition('@')[0]}, are not "
            "LIDC's own, so the bundle has no features for them. Set `images` to their scans."
        )
    return table.loc[list(keys)].reset_index(drop=True)


def all_features(mask: str) -> pd.DataFrame:
    with np.load(FOLDER / "features.npz") as stored:
        return pd.DataFrame(stored[mask].T, index=stored["keys"], columns=stored["names"])


def save_features(path: Path, keys: Sequence[str], by_mask: Mapping[str, pd.DataFrame]) -> None:
    arrays = {mask: table.to_numpy(np.float32).T.copy() for mask, table in by_mask.items()}
    names = list(next(iter(by_mask.values())).columns)
    np.savez_compressed(path, allow_pickle=False, keys=keys, names=names, **arrays)


def annotation_facts() -> dict[str, tuple[int, float, str]]:
    """Give each annotation's reader, and the position and UID of its largest slice."""
    table = pd.read_csv(FOLDER / "annotations.csv.xz", converters={"z": float})
    return {key: (reader, z, uid) for key, reader, z, uid in table.itertuples(index=False)}


def omissions() -> list[Exclusion]:
    """List the outlines and contours of the XML that pylidc, like this pipeline, leaves out."""
    return list(map(Exclusion._make, pd.read_csv(FOLDER / "omissions.csv").to_numpy()))


def diagnoses() -> pd.DataFrame:
    """Give what `read_diagnoses` makes of TCIA's sheet."""
    return pd.read_csv(FOLDER / "diagnoses.csv", dtype={"code": "Int64", "method": "Int64"})


def checksum() -> str:
    return combined_checksum(map(file_checksum, FOLDER.iterdir()))
