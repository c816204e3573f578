"""A cohort in Python: `lidc_cad.load`."""

import operator
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.api.cutters import LidcCutter, SheetCutter
from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.core.patch import Patch
from lidc_cad.core.records import Exclusion
from lidc_cad.datasets.cohorts import held_out_patients, wanted_scans
from lidc_cad.datasets.lidc.non_nodules import non_nodule_places
from lidc_cad.datasets.opening import open_dataset, source_of
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.errors import InputError
from lidc_cad.evaluation.cohort import training_cohort
from lidc_cad.evaluation.splits import VALIDATION, hashed_folds, is_locked
from lidc_cad.evaluation.training_set import TrainingSet, columns_of
from lidc_cad.nodules.filters import SCAN_COLUMNS, meets, person_of
from lidc_cad.papers.zinovev2012.protocol import split
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.project import checked

MAX_MARGIN = 512  # pixels, or slices
MAX_SIZE, MAX_SIDE = 512, 600  # of a cube, in voxels and in millimetres


def load(
    results: str | Path | None = None,
    images: str | Path | None = None,
    seed: int = 2012,
    dataset: str | None = None,
    size: int | None = None,
    spacing: float | None = None,
    all_readers: bool = False,
    non_nodules: bool = False,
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
    size, spacing : int and float, optional
        The voxels along each side of a cube, and the millimetres between them, 1 by default.
    all_readers : bool
        Whether a scan's readers who did not outline a nodule get an empty mask.
    non_nodules : bool
        Whether to add the places that LIDC's readers marked as not a nodule. It needs `size`.
    **settings
        An experiment's settings, except that `cohort` defaults to "all" and `validation` to 0.

    Examples
    --------
    >>> data = load(min_readers=4, features=["size"])
    >>> data.features.shape[1], list(data.labels)
    (7, ['p1', 'p2', 'p3', 'p4', 'p5'])
    """
    if size is None and (spacing is not None or non_nodules):
        raise InputError("spacing and non_nodules are for cubes. Give `size` too.")
    spacing = 1.0 if spacing is None else spacing
    if size is not None and not (
        isinstance(size, Integral) and 1 <= size <= MAX_SIZE and 0 < size * spacing <= MAX_SIDE
    ):
        raise InputError(
            f"a cube's size must be one number from 1 to {MAX_SIZE} voxels, with a spacing above 0 "
            f"that makes it at most {MAX_SIDE} mm."
        )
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
    if non_nodules and data.name != LIDC:
        raise InputError("non_nodules: only LIDC's readers marked any.")
    cutter = (
        SheetCutter(data)
        if isinstance(data, StoredSheet)
        else LidcCutter(data, folder, experiment.mask == "with_outline")
    )
    return LoadedCohort(data, experiment, cutter, seed, (size, spacing), all_readers, non_nodules)


class LoadedCohort:
    """What `load` returns. Its tables are indexed by `nodule_id`.

    It has a length and items, and can be pickled, so a PyTorch `DataLoader` takes it as it is.

    Attributes
    ----------
    nodules : DataFrame
        The columns of an experiment's cohort.csv, and `is_nodule`.
    features : (nodules, features) DataFrame
        Not scaled.
    labels : (nodules, levels) DataFrame
        The share of the readers who gave each rating. A non-nodule has NaN here, and as features.
    folds : DataFrame
        `patient_id`, and the `fold` in such an experiment's first repeat; 0 is the validation set.
    annotations, exclusions : DataFrame
        Each reader's vote on those nodules, and what the cohort leaves out.
    """

    def __init__(
        self,
        dataset: Dataset,
        experiment: Experiment,
        cutter: LidcCutter | SheetCutter,
        seed: int,
        cubes: tuple[int | None, float],
        all_readers: bool,
        with_non_nodules: bool,
    ) -> None:
        self._cutter, self.has_images, (self.size, self._spacing) = cutter, cutter.has_images, cubes
        cohort, data = training_cohort(dataset, experiment)
        nodules, left_out = (
            cohort.nodules.drop(columns="scored").assign(is_nodule=True),
            cohort.exclusions,
        )
        if with_non_nodules:
            scans = dataset.scans[wanted_scans(dataset, experiment)[0]]
            for column in experiment.filters.conditions.keys() & set(SCAN_COLUMNS):
                scans = scans[meets(scans, experiment.filters, column)]
            others, disputed = non_nodule_places(dataset, scans)
            left_out += (
                Exclusion(key, "non-nodule mark where a reader saw a nodule") for key in disputed
            )
            tested = others["patient_id"].isin(held_out_patients(dataset, experiment))
            nodules = pd.concat([nodules, others.assign(is_nodule=False, held_out=tested)])
        self.nodules = nodules.set_index("nodule_id")
        values = pd.DataFrame(data.nodules.X, data.nodules.ids["nodule_id"], data.feature_names)
        self.features = values.iloc[
            :, columns_of(experiment.lead_model, data.feature_names)
        ].reindex(self.nodules.index)
        self.labels = self.nodules[data.scale.columns]
        self.annotations = cohort.annotations.set_index("annotation_id")
        self.exclusions = pd.DataFrame(left_out, columns=Exclusion._fields)
        self.folds = self.nodules[["patient_id"]].assign(
            fold=_folds(self.nodules, data, experiment, seed)
        )
        self._drew, self._asked = _readers(dataset, self.nodules, all_readers)

    def __repr__(self) -> str:
        return f"<Cohort of {len(self.nodules):,} nodules and {self.features.shape[1]} features>"

    def __len__(self) -> int:
        return len(self.nodules)

    def __getitem__(self, place: int) -> dict[str, Any]:
        """Return a nodule by its place in the tables.

        The keys are `nodule_id`, `patient_id`, `fold`, `is_nodule`, `label`, `pmap` and, given
        images, `patch`. The last two are cubes if there is a `size`, and otherwise boxes.
        """
        key = self.nodules.index[operator.index(place)]
        patch = self.cube(key) if self.size else self._box(key, 10, 0, self.has_images)
        return {
            "nodule_id": key,
            "patient_id": self.nodules["patient_id"][key],
            "fold": int(self.folds["fold"][key]),
            "is_nodule": bool(self.nodules["is_nodule"][key]),
            "label": self.labels.loc[key].to_numpy(np.float32, copy=True),
            "pmap": patch.pmap,
            **({"patch": patch.padded.astype(np.float32)} if self.has_images else {}),
        }

    def readers(self, nodule_id: str) -> list[int | str]:
        """Return a nodule's readers, in the order of its `masks`."""
        return self._asked[self._row(nodule_id).name]

    def spacing(self, nodule_id: str) -> tuple[float, ...]:
        """Return the millimetres between the slices, rows and columns of a nodule's boxes."""
        return self._cutter.spacing(self._row(nodule_id))

    def place(self, nodule_id: str) -> tuple[float, ...]:
        """Return the x, y and z of a nodule's centre, in DICOM's patient coordinates."""
        return tuple(self._cutter.place(self._row(nodule_id)).tolist())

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
        return self._box(nodule_id, margin, extra_slices, with_pixels=True)

    def crop_masks(self, nodule_id: str, margin: int = 10, extra_slices: int = 0) -> Patch:
        """Return the same, but on LIDC without reading any image, so that all pixels are NaN."""
        return self._box(nodule_id, margin, extra_slices, with_pixels=False)

    def cube(self, nodule_id: str) -> Patch:
        """Return the pixels and masks as a cube of `size` and `spacing`, around the nodule."""
        if not self.size:
            raise InputError("pass `size` to `load` for cubes.")
        patch = self._cutter.cube(self._row(nodule_id), int(self.size), self._spacing)
        return self._with_readers(nodule_id, patch)

    def _box(self, nodule_id: str, margin: int, extra_slices: int, with_pixels: bool) -> Patch:
        if not (0 <= margin <= MAX_MARGIN and 0 <= extra_slices <= MAX_MARGIN):
            raise InputError(f"margin and extra_slices must be from 0 to {MAX_MARGIN}.")
        patch = self._cutter.box(self._row(nodule_id), margin, extra_slices, with_pixels)
        return self._with_readers(nodule_id, patch)

    def _with_readers(self, nodule_id: str, patch: Patch) -> Patch:
        """Give an empty mask to each reader who is asked for, and drew nothing."""
        asked, masks = (
            self._asked[nodule_id],
            dict(zip(self._drew.get(nodule_id, ()), patch.masks, strict=True)),
        )
        stacked = np.zeros((len(asked), *patch.pixels.shape), bool)
        for reader, mask in masks.items():
            stacked[asked.index(reader)] = mask
        return replace(patch, masks=stacked)

    def _row(self, nodule_id: str) -> pd.Series:
        if nodule_id not in self.nodules.index:
            raise InputError(f"{nodule_id!r} is not the id of a nodule in this cohort.")
        return self.nodules.loc[nodule_id]


def _folds(
    nodules: pd.DataFrame, data: TrainingSet, experiment: Experiment, seed: int
) -> np.ndarray:
    """Return the experiment's folds. Where it has none to give, draw them by patient."""
    share = 0.0 if experiment.has_fixed_validation else float(experiment.validation)
    folds = hashed_folds(person_of(nodules), share, experiment.folds, seed, repeat=1)
    try:
        own = split(data, experiment, seed, repeat=1)
    except InputError:
        own = np.where(data.held_out, VALIDATION, folds[: len(data.scored)])
    if experiment.validation == "locked":
        folds[nodules["patient_id"].map(is_locked).to_numpy(bool)] = VALIDATION
    folds[nodules["held_out"].to_numpy(bool)] = VALIDATION
    known = dict(zip(nodules["patient_id"], own, strict=False))
    rest = zip(nodules["patient_id"].iloc[len(own) :], folds[len(own) :], strict=True)
    return np.array([*own, *(known.get(patient, fold) for patient, fold in rest)])


def _readers(
    dataset: Dataset, nodules: pd.DataFrame, all_readers: bool
) -> tuple[dict[str, list], dict[str, list]]:
    """Return by nodule the readers who drew it, and those who get a mask."""
    drew: dict[str, list] = {key: [] for key in nodules.index}
    for key, reader in (
        dataset.annotations[["nodule_id", "reader"]].drop_duplicates().to_numpy().tolist()
    ):
        drew.get(key, []).append(reader)
    if not all_readers:
        return drew, drew
    asked = dataset.verdicts.groupby("nodule_id")["reader"].agg(list).to_dict()
    counts = nodules["series_uid"].map(dataset.scans.set_index("series_uid")["readers"])
    return drew, {key: asked.get(key, list(range(1, count + 1))) for key, count in counts.items()}
