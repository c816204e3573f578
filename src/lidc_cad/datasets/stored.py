"""A data set as a run stores it, for its later steps and for `lidc_cad.load`."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import OUTCOMES, TABLES, Dataset
from lidc_cad.core.names import Outputs, features_file
from lidc_cad.core.records import Contour
from lidc_cad.datasets.lidc.pylidc_db import all_slice_positions
from lidc_cad.datasets.lidc.scales import SCALES
from lidc_cad.errors import InputError
from lidc_cad.io.atomic import read_json, replacing
from lidc_cad.io.folders import combined_checksum, file_checksum
from lidc_cad.io.tables import read_csv, write_csv


class StoredDataset(Dataset):
    """LIDC in a results folder. Each table is read when it is first asked for."""

    def __init__(self, results: Path) -> None:
        if not (results / "data/verdicts.csv").exists():
            raise InputError(
                f"{results} has no data/verdicts.csv. Give the top folder of a run by this version."
            )
        self.results, self.folder, self.scales = results, results / "data", SCALES

    def __getattr__(self, name: str) -> Any:
        if name in (*TABLES, *OUTCOMES):
            setattr(self, name, self._read(name))
        elif name == "contours":
            self.contours = _read_contours(self.results / ".work/contours.npz")
        elif name == "slice_positions":
            self.slice_positions = all_slice_positions()
        else:
            raise AttributeError(name)
        return getattr(self, name)

    def _read(self, table: str) -> pd.DataFrame:
        return read_csv(self.folder / f"{table}.csv")

    @property
    def coordinates(self) -> pd.DataFrame:
        return (
            self._read("coordinates")
            if (self.folder / "coordinates.csv").exists()
            else super().coordinates
        )

    @property
    def marks(self) -> pd.DataFrame:
        return self._read("marks") if (self.folder / "marks.csv").exists() else super().marks

    @property
    def digest(self) -> str:
        """A name that is equal for equal annotations and pixels, whichever route read them."""
        altered = read_json(self.results / ".work/images.checksums.json").get("altered_pixels", "")
        annotations = file_checksum(self.results / "data/annotations.csv")
        return "D-" + combined_checksum([annotations, altered])[:8]

    def features(self, kind: str) -> pd.DataFrame:
        path = self.folder / features_file(kind)
        if not path.exists():
            raise InputError(f"{path} does not exist. Run an experiment with those features first.")
        if path not in self._features:
            self._features[path] = read_csv(path)
        return self._features[path]

    @cached_property
    def _features(self) -> dict[Path, pd.DataFrame]:
        return {}


def write_dataset(dataset: Dataset, outputs: Outputs) -> None:
    for name in TABLES:
        write_csv(getattr(dataset, name), outputs[f"{name}.csv"])
    _write_contours(dataset.contours, outputs["contours.npz"])


def _write_contours(drawn: Mapping[str, list[Contour]], path: Path) -> None:
    ids, contours = zip(
        *((key, line) for key, lines in drawn.items() for line in lines), strict=True
    )
    z, slice_uid, inclusion, points = zip(*contours, strict=True)
    with replacing(path) as partial:
        np.savez(
            partial,
            annotation_id=np.char.encode(ids),
            z=z,
            slice_uid=np.char.encode(slice_uid),
            inclusion=inclusion,
            ends=np.cumsum([len(line) for line in points]),
            points=np.concatenate(points),
        )


def _read_contours(path: Path) -> dict[str, list[Contour]]:
    """Return each annotation's contours, by its id."""
    with np.load(path) as stored:
        columns = [
            stored[name].tolist() for name in ("annotation_id", "z", "slice_uid", "inclusion")
        ]
        joined, ends = stored["points"], stored["ends"].tolist()
    lines = (joined[start:end] for start, end in pairwise([0, *ends]))
    contours = defaultdict(list)
    for key, z, slice_uid, inclusion, points in zip(*columns, lines, strict=True):
        contours[key.decode()].append(Contour(z, slice_uid.decode(), inclusion, points))
    return dict(contours)
