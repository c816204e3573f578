"""What this pipeline measured on LIDC's images, shipped so that a first run needs none."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Exclusion, Mark
from lidc_cad.errors import InputError
from lidc_cad.features import MASKS, id_column
from lidc_cad.io.folders import combined_checksum, file_checksum

FOLDER = Path(__file__).with_name("bundled")


def keys(dataset: Dataset, kind: str) -> dict[str, str]:
    """Name what each row of features is measured on, so that an edited outline gets another name.

    `kind` is a mask convention, or a region of the 3D features. The result is by the row's id.
    """

    def digest(drawn: list) -> str:
        return hashlib.sha256(repr(drawn).encode()).hexdigest()[:8]

    if kind in MASKS:
        return {
            key: f"{key}@{float(lines[0].z)}#"
            + digest([(c.inclusion, c.points.tolist()) for c in lines])
            for key, lines in dataset.largest_slices().items()
        }
    return {
        key: f"{key}@"
        + digest(
            [
                [(c.z, c.inclusion, c.points.tobytes().hex()) for c in lines]
                for lines in readers.values()
            ]
        )
        for key, readers in dataset.outlines(id_column(kind)).items()
    }


def features(named: Mapping[str, str], kind: str) -> pd.DataFrame:
    """Return the ids of these `keys`, and the features that the bundle has for them."""
    table = all_features(kind)
    if unknown := sorted(set(named.values()) - set(table.index)):
        raise InputError(
            f"{len(unknown)} of the outlines, such as {unknown[0].partition('@')[0]}, are not "
            "LIDC's own, so the bundle has no features for them. Set `images` to their scans."
        )
    return table.loc[list(named.values())].set_axis(list(named)).reset_index(names=id_column(kind))


def all_features(kind: str) -> pd.DataFrame:
    with np.load(FOLDER / f"{kind}.npz") as stored:
        return pd.DataFrame(stored["values"].T, index=stored["keys"], columns=stored["names"])


def save_features(path: Path, keys: Sequence[str], table: pd.DataFrame) -> None:
    values = table.to_numpy(np.float32).T.copy()  # a feature's values side by side compress best
    np.savez_compressed(path, allow_pickle=False, keys=keys, names=list(table), values=values)


def annotation_facts() -> dict[str, tuple[int, float, str]]:
    """Return each annotation's reader, and the position and UID of its largest slice."""
    table = pd.read_csv(FOLDER / "annotations.csv.xz", converters={"z": float})
    return {key: (reader, z, uid) for key, reader, z, uid in table.itertuples(index=False)}


def scans() -> pd.DataFrame:
    """Return each series' `manufacturer`, and the number of its `readers`."""
    return pd.read_csv(FOLDER / "scans.csv.xz")


def marks() -> list[Mark]:
    table = pd.read_csv(FOLDER / "marks.csv.xz", converters={"z": float})
    return list(map(Mark._make, table.to_numpy(object).tolist()))


def omissions() -> list[Exclusion]:
    """List the outlines and contours of the XML that pylidc, like this pipeline, leaves out."""
    return list(map(Exclusion._make, pd.read_csv(FOLDER / "omissions.csv").to_numpy()))


def diagnoses() -> pd.DataFrame:
    """Return what `read_diagnoses` makes of TCIA's sheet."""
    return pd.read_csv(
        FOLDER / "diagnoses.csv", dtype=dict.fromkeys(["code", "method", "patient_code"], "Int64")
    )


def checksum() -> str:
    return combined_checksum(map(file_checksum, FOLDER.iterdir()))
