"""A cohort in Python: `lidc_cad.load`."""

from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.evaluation.cases import columns_of
from lidc_cad.evaluation.protocol import split
from lidc_cad.nodules.stacking import Geometry, Stack, stack
from lidc_cad.ratings import shares_in
from lidc_cad.settings import Experiment
from lidc_cad.settings.project import checked
from lidc_cad.sources.folders import files_under
from lidc_cad.sources.pylidc_db import slice_positions
from lidc_cad.sources.records import Contour, Exclusion
from lidc_cad.stages.collection import read_collection
from lidc_cad.stages.patches import PatchReader
from lidc_cad.stages.select_cohort import cohort_of, measured_in
from lidc_cad.stages.solid_targets import by_reader
from lidc_cad.stages.study import checked_study, feature_tables

MAX_MARGIN = 512  # pixels, or slices


class Dataset:
    """A cohort's tables, each indexed by `nodule_id`, and each nodule's arrays.

    Parameters
    ----------
    results : path, optional
        A run to take nodules and features from. By default, LIDC's own and the bundled features.
    images : path, optional
        A folder of LIDC's DICOM or volumes. Only `patch` needs it.
    seed : int
    **settings
        An experiment's settings, except that `cohort` defaults to "all" and `validation` to 0.

    Attributes
    ----------
    nodules, features, labels, folds : DataFrame
        The folds are those of such an experiment's first repeat; 0 is the validation set.
    annotations, exclusions : DataFrame
        Each reader's vote on those nodules, and what the cohort leaves out.
    """

    def __init__(
        self,
        results: str | Path | None = None,
        images: str | Path | None = None,
        seed: int = 2012,
        **settings: Any,
    ) -> None:
        given = {key: str(v) if isinstance(v, Path) else v for key, v in settings.items()}
        self._settings = chosen = checked(Experiment, {"cohort": "all", "validation": 0, **given})
        for key, file in chosen.own_files.items():
            if not file.is_file():
                raise InputError(f"{key}: {file} is not a file. In Python, patients can be a list.")
        self._images = Path(images).expanduser() if images else None
        if self._images and not self._images.is_dir():
            raise InputError(f"images: {images} is not a folder.")
        self._source = source = read_collection(Path(results) if results else None)
        flat = source.features(chosen.mask)
        solids = {region: source.features(region) for region in chosen.solid_regions}
        measured = measured_in(source.annotations, [flat, *solids.values()])
        cohort = cohort_of(chosen, source.scans, source.annotations, source.nodules, measured)
        tables = feature_tables(chosen, flat, solids)
        study = checked_study(chosen, cohort.nodules, cohort.annotations, tables)

        self.nodules = cohort.nodules.drop(columns="scored").set_index("nodule_id")
        values = pd.DataFrame(study.nodules.X, self.nodules.index, study.feature_names)
        self.features = values.iloc[:, columns_of(chosen.lead_model, study.feature_names)]
        self.labels = self.nodules[shares_in(self.nodules)]
        self._split = partial(split, study, chosen, seed, repeat=1)
        self.annotations = cohort.annotations.set_index("annotation_id")
        self.exclusions = pd.DataFrame(cohort.exclusions, columns=Exclusion._fields)

    @cached_property
    def folds(self) -> pd.DataFrame:
        """Made when asked for, so that a cohort too small to split can still be looked at."""
        return self.nodules[["patient_id"]].assign(fold=self._split())

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.nodules):,} nodules and {self.features.shape[1]} features>"

    def readers(self, nodule_id: str) -> list[int]:
        """Give the readers who outlined a nodule, in the order of its `masks`."""
        return list(self._outlines(nodule_id))

    def spacing(self, nodule_id: str) -> tuple[float, float, float]:
        """Give the millimetres between the slices, rows and columns of a nodule's arrays."""
        pixel, step, _ = self._geometry(nodule_id)
        return step, pixel, pixel

    def masks(self, nodule_id: str, margin: int = 10, extra_slices: int = 0) -> np.ndarray:
        """Give a boolean (readers, slices, rows, columns) array, whose mean is the p-map.

        The box has `margin` pixels around all outlines, and `extra_slices` above and below them.
        """
        return self.stack(nodule_id, margin, extra_slices).masks

    def patch(self, nodule_id: str, margin: int = 10, extra_slices: int = 0) -> np.ndarray:
        """Give the same box in Hounsfield units, with NaN outside the scanner's field."""
        stacked, row = self.stack(nodule_id, margin, extra_slices), self.nodules.loc[nodule_id]
        try:
            return self._patches.cut(row, stacked, self._geometry(nodule_id))
        except InputError as error:
            raise InputError(f"{nodule_id} has no patch: {error}") from None

    def stack(self, nodule_id: str, margin: int = 10, extra_slices: int = 0) -> Stack:
        """Give the `masks`, with their place in the scan."""
        if not (0 <= margin <= MAX_MARGIN and 0 <= extra_slices <= MAX_MARGIN):
            raise InputError(f"margin and extra_slices must be from 0 to {MAX_MARGIN}.")
        outlines, with_line = self._outlines(nodule_id), self._settings.mask == "with_outline"
        return stack(
            list(outlines.values()), self._geometry(nodule_id), margin, with_line
        ).deepened(extra_slices)

    def _outlines(self, nodule_id: str) -> dict[int, list[Contour]]:
        if nodule_id not in self.nodules.index:
            raise InputError(f"{nodule_id!r} is not the id of a nodule in this cohort.")
        return self._by_nodule[nodule_id]

    def _geometry(self, nodule_id: str) -> Geometry:
        row = self.nodules.loc[nodule_id]
        return Geometry(
            float(row["pixel_spacing"]),
            float(row["slice_spacing"]),
            slice_positions(row["series_uid"]),
        )

    @cached_property
    def _by_nodule(self) -> dict[str, dict[int, list[Contour]]]:
        return by_reader(self._source.annotations, self._source.contours, "nodule_id")

    @cached_property
    def _patches(self) -> PatchReader:
        if not self._images:
            raise InputError("pass `images`, a folder of LIDC's DICOM or volumes, to `load`")
        return PatchReader(
            files_under(self._images), self._source.annotations, self._source.contours
        )
