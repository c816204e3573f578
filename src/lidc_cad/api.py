"""A cohort in Python: `lidc_cad.load`."""

from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.core.patch import Patch
from lidc_cad.core.records import Contour, Exclusion, Geometry
from lidc_cad.datasets.lidc.checked_images import CheckedImages
from lidc_cad.datasets.opening import open_dataset, source_of
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.errors import InputError
from lidc_cad.evaluation.cohort import training_cohort
from lidc_cad.evaluation.training_set import columns_of
from lidc_cad.nodules.crop import ReadSlice, crop_contours
from lidc_cad.papers.zinovev2012.protocol import split
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.project import checked

MAX_MARGIN = 512  # pixels, or slices


def load(
    results: str | Path | None = None,
    images: str | Path | None = None,
    seed: int = 2012,
    dataset: str | None = None,
    **settings: Any,
) -> "LoadedCohort":
    """Return a cohort's features, labels and folds, and its nodules as arrays.

    Parameters
    ----------
    results : path, optional
        A run to take nodules and features from. By default, LIDC's own and the bundled features.
    images : path, optional
        A folder of LIDC's DICOM or volumes. Only `patch` and `crop` need it.
    seed : int
        Of the folds.
    dataset : str, optional
        One of that run's `datasets`. By default LIDC, or else the only one with the `rating`.
    **settings
        An experiment's settings, except that `cohort` defaults to "all" and `validation` to 0.

    Examples
    --------
    >>> data = load(min_readers=4, features=["size"])
    >>> data.features.shape[1], list(data.labels)
    (7, ['p1', 'p2', 'p3', 'p4', 'p5'])
    """
    given = {key: str(v) if isinstance(v, Path) else v for key, v in settings.items()}
    data = open_dataset(Path(results) if results else None, dataset, given.get("rating"))
    if images and data.name != LIDC:
        raise InputError(
            f"images: the sheet of {data.name} says where its images are. Leave it out."
        )
    given = {"cohort": "all", "validation": 0, "dataset": source_of(data), **given}
    experiment = checked(Experiment, given)
    for key, file in experiment.own_files.items():
        if not file.is_file():
            raise InputError(f"{key}: {file} is not a file. In Python, patients can be a list.")
    folder = Path(images).expanduser() if images else None
    if folder and not folder.is_dir():
        raise InputError(f"images: {images} is not a folder.")
    return LoadedCohort(data, experiment, folder, seed)


class LoadedCohort:
    """What `load` returns. Its tables are indexed by `nodule_id`.

    Attributes
    ----------
    nodules : DataFrame
        The columns of an experiment's cohort.csv.
    features : (nodules, features) DataFrame
        Not scaled.
    labels : (nodules, levels) DataFrame
        The share of the readers who gave each rating.
    folds : DataFrame
        `patient_id`, and the `fold` in such an experiment's first repeat; 0 is the validation set.
    annotations, exclusions : DataFrame
        Each reader's vote on those nodules, and what the cohort leaves out.
    """

    def __init__(
        self, dataset: Dataset, experiment: Experiment, images: Path | None, seed: int
    ) -> None:
        self._dataset, self._experiment, self._images = dataset, experiment, images
        cohort, data = training_cohort(dataset, experiment)
        self.nodules = cohort.nodules.drop(columns="scored").set_index("nodule_id")
        values = pd.DataFrame(data.nodules.X, self.nodules.index, data.feature_names)
        self.features = values.iloc[:, columns_of(experiment.lead_model, data.feature_names)]
        self.labels = self.nodules[data.scale.columns]
        self.annotations = cohort.annotations.set_index("annotation_id")
        self.exclusions = pd.DataFrame(cohort.exclusions, columns=Exclusion._fields)
        self._split = partial(split, data, experiment, seed, repeat=1)

    @cached_property
    def folds(self) -> pd.DataFrame:
        # Made when asked for, so that a cohort too small to split can still be looked at.
        return self.nodules[["patient_id"]].assign(fold=self._split())

    def __repr__(self) -> str:
        return f"<Cohort of {len(self.nodules):,} nodules and {self.features.shape[1]} features>"

    @property
    def has_images(self) -> bool:
        """Whether `patch` and `crop` have pixels to read."""
        return bool(self._images) or self._dataset.name != LIDC

    def readers(self, nodule_id: str) -> list[int | str]:
        """Return the readers who outlined a nodule, in the order of its `masks`."""
        return list(dict.fromkeys(self._drawn(nodule_id)["reader"].tolist()))

    def spacing(self, nodule_id: str) -> tuple[float, float, float]:
        """Return the millimetres between the slices, rows and columns of a nodule's arrays."""
        if isinstance(self._dataset, StoredSheet):
            step, down, across = self.crop(nodule_id, margin=0).spacing
            return step, down, across
        pixel, step, _ = self._geometry(nodule_id)
        return step, pixel, pixel

    def masks(self, nodule_id: str, margin: int = 10, extra_slices: int = 0) -> np.ndarray:
        """Return a boolean (readers, slices, rows, columns) array, whose mean is the p-map.

        The box has `margin` pixels around all outlines, and `extra_slices` above and below them.
        """
        return self.crop_masks(nodule_id, margin, extra_slices).masks

    def patch(self, nodule_id: str, margin: int = 10, extra_slices: int = 0) -> np.ndarray:
        """Return the same box as (slices, rows, columns) pixels, with NaN outside the scan.

        CT is in Hounsfield units, and any other modality in z-scores.
        """
        return self.crop(nodule_id, margin, extra_slices).pixels

    def crop(self, nodule_id: str, margin: int = 10, extra_slices: int = 0) -> Patch:
        """Return the pixels and the masks together, with their affine."""
        self._drawn(nodule_id)
        if isinstance(self._dataset, StoredSheet):
            return self._crop(nodule_id, margin, extra_slices, None)
        try:
            read = self._reader.slices_of(self.nodules.loc[nodule_id])
        except InputError as error:
            raise InputError(f"{nodule_id} has no patch: {error}") from None
        return self._crop(nodule_id, margin, extra_slices, read)

    def crop_masks(self, nodule_id: str, margin: int = 10, extra_slices: int = 0) -> Patch:
        """Return the same, but on LIDC without reading any image, so that all pixels are NaN."""
        return self._crop(nodule_id, margin, extra_slices, None)

    def _crop(
        self, nodule_id: str, margin: int, extra_slices: int, read: ReadSlice | None
    ) -> Patch:
        if not (0 <= margin <= MAX_MARGIN and 0 <= extra_slices <= MAX_MARGIN):
            raise InputError(f"margin and extra_slices must be from 0 to {MAX_MARGIN}.")
        drawn = self._drawn(nodule_id)
        if isinstance(self._dataset, StoredSheet):
            return self._dataset.crop(drawn, margin, extra_slices)
        return crop_contours(
            list(self._by_nodule[nodule_id].values()),
            self._geometry(nodule_id),
            margin,
            read,
            with_outline=self._experiment.mask == "with_outline",
            extra_slices=extra_slices,
        )

    def _drawn(self, nodule_id: str) -> pd.DataFrame:
        if nodule_id not in self.nodules.index:
            raise InputError(f"{nodule_id!r} is not the id of a nodule in this cohort.")
        return self._dataset.annotations.iloc[self._rows[nodule_id]]

    @cached_property
    def _rows(self) -> dict[str, np.ndarray]:
        return self._dataset.annotations.groupby("nodule_id").indices

    def _geometry(self, nodule_id: str) -> Geometry:
        return self._geometries[self.nodules.loc[nodule_id, "series_uid"]]

    @cached_property
    def _by_nodule(self) -> dict[str, dict[int, list[Contour]]]:
        return self._dataset.outlines("nodule_id")

    @cached_property
    def _geometries(self) -> dict[str, Geometry]:
        return self._dataset.geometries()

    @cached_property
    def _reader(self) -> CheckedImages:
        if not self._images:
            raise InputError("pass `images`, a folder of LIDC's DICOM or volumes, to `load`")
        return CheckedImages(self._images, self._dataset)
