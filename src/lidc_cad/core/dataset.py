"""Scans, and what their readers made of the nodules in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lidc_cad.core.names import LIDC
from lidc_cad.core.records import Contour, Geometry, Mark
from lidc_cad.core.scale import Scale

TABLES = ("scans", "nodules", "annotations", "verdicts", "overlaps")
OUTCOMES = ("diagnoses", "diagnosed_patients")


@dataclass(eq=False, repr=False)
class Dataset:
    """A data set's tables, before any experiment has chosen among its nodules.

    The tables are those of `results/data`, whose README lists their columns.

    Parameters
    ----------
    scales : mapping from a rating's name to its `Scale`
    scans, nodules : DataFrame
        A row for each.
    annotations : DataFrame
        A row for each reader's outline of a nodule, with a column for each rating.
    verdicts, overlaps : DataFrame
        What every reader of a scan made of each nodule, and how far each two outlines overlap.
    contours : mapping from an annotation's id to its lines
    slice_positions : mapping from a scan's UID to the z of all its slices, where known
    diagnoses, diagnosed_patients : DataFrame
        The outcomes that are known, by nodule and by patient.

    Examples
    --------
    >>> from lidc_cad.datasets.lidc.reader import read_lidc
    >>> dataset, _ = read_lidc()
    >>> len(dataset.scans), len(dataset.annotations), dataset.scales["texture"].levels
    (1018, 6859, (1, 2, 3, 4, 5))
    """

    scales: Mapping[str, Scale]
    scans: pd.DataFrame
    nodules: pd.DataFrame
    annotations: pd.DataFrame
    verdicts: pd.DataFrame
    overlaps: pd.DataFrame
    contours: Mapping[str, list[Contour]]
    slice_positions: Mapping[str, np.ndarray]
    diagnoses: pd.DataFrame = field(default_factory=pd.DataFrame)
    diagnosed_patients: pd.DataFrame = field(default_factory=pd.DataFrame)

    # A sheet's data set has its own values of these.
    name = LIDC
    modality = "ct"
    has_named_readers = False  # whether a reader is the same person in every scan

    @property
    def coordinates(self) -> pd.DataFrame:
        """The `x`, `y` and `z` in the patient of each `nodule_id` whose image has been read."""
        return pd.DataFrame(columns=["nodule_id", "x", "y", "z"])

    @property
    def marks(self) -> pd.DataFrame:
        """The points that readers marked without rating them."""
        return pd.DataFrame(columns=Mark._fields)

    def features(self, kind: str) -> pd.DataFrame:
        """Return a table of features, whose first column holds ids.

        `kind` is one of `features.MASKS` for the 2D families, or of `features.REGIONS` for the 3D.
        """
        raise NotImplementedError

    def scans_by_file(self) -> dict[str, str]:
        """Return the `series_uid` of each image file that it names, by the file's full path."""
        return {}

    def check_families(self, families: Iterable[str]) -> None:
        """Raise `InputError` if its images cannot give one of these families of features."""

    def outlines(self, key: str) -> dict[str, dict[int, list[Contour]]]:
        """Gather the contours by `annotation_id` or `nodule_id`, and then by reader."""
        found: dict[str, dict[int, list[Contour]]] = {}
        rows = self.annotations[[key, "reader", "annotation_id"]].to_numpy().tolist()
        for item, reader, annotation_id in rows:
            found.setdefault(item, {}).setdefault(reader, []).extend(self.contours[annotation_id])
        return found

    def largest_slices(self) -> dict[str, list[Contour]]:
        """Return each annotation's contours on the slice where its area is largest."""
        rows = self.annotations[["annotation_id", "z"]].to_numpy().tolist()
        return {key: [line for line in self.contours[key] if line.z == z] for key, z in rows}

    def geometries(self) -> dict[str, Geometry]:
        """Return each scan's spacing and slice positions, by its UID."""
        rows = self.scans[["series_uid", "pixel_spacing", "slice_spacing"]].to_numpy().tolist()
        return {
            uid: Geometry(pixel, step, self.slice_positions.get(uid, np.empty(0)))
            for uid, pixel, step in rows
        }
