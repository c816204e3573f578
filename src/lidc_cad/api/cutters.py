"""Cutting a cohort's nodules out of their scans: one class for LIDC, and one for a sheet."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.patch import Patch
from lidc_cad.core.records import Contour, Geometry
from lidc_cad.datasets.lidc.checked_images import CheckedImages
from lidc_cad.datasets.lidc.images import place_in
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.errors import InputError
from lidc_cad.nodules.crop import ReadSlice, crop_contours
from lidc_cad.nodules.cubes import cube, reach


class LidcCutter:
    """A `nodule` is its row of the table, with its id as the name. A non-nodule has no masks."""

    def __init__(self, dataset: Dataset, images: Path | None, with_outline: bool) -> None:
        self._dataset, self._with_outline = dataset, with_outline
        self._images = CheckedImages(images, dataset) if images else None
        self.has_images = bool(images)

    def spacing(self, nodule: pd.Series) -> tuple[float, ...]:
        pixel, step, _ = self._geometries[nodule["series_uid"]]
        return step, pixel, pixel

    def box(self, nodule: pd.Series, margin: int, extra_slices: int, with_pixels: bool) -> Patch:
        return self._cut(
            nodule, margin, extra_slices, self._scan(nodule)[0] if with_pixels else None
        )

    def cube(self, nodule: pd.Series, size: int, spacing: float) -> Patch:
        step, pixel, _ = self.spacing(nodule)
        read, plane = self._scan(nodule) if self.has_images else (None, _unplaced(pixel))
        patch = self._cut(
            nodule, reach(size, spacing, pixel) + 1, reach(size, spacing, step) + 1, read
        )
        # The box counts from its slices' first pixel. The plane says where that is in the patient.
        placed = np.eye(4)
        placed[:3, 1], placed[:3, 0], placed[:2, 3] = (
            plane[1] / pixel,
            plane[2] / pixel,
            plane[0, :2],
        )
        return cube(
            replace(patch, affine=placed @ patch.affine), _place(nodule, plane), size, spacing
        )

    def place(self, nodule: pd.Series) -> np.ndarray:
        return _place(nodule, self._scan(nodule)[1])

    def _scan(self, nodule: pd.Series) -> tuple[ReadSlice, np.ndarray]:
        if not self._images:
            raise InputError(
                f"{nodule.name} has no patch: pass `images`, a folder of LIDC's DICOM or "
                "volumes, to `load`"
            )
        try:
            return self._images.scan_of(nodule)
        except InputError as error:
            raise InputError(f"{nodule.name} has no patch: {error}") from None

    def _cut(
        self, nodule: pd.Series, margin: int, extra_slices: int, read: ReadSlice | None
    ) -> Patch:
        geometry, drawn = (
            self._geometries[nodule["series_uid"]],
            self._outlines.get(str(nodule.name)),
        )
        if drawn:
            return crop_contours(
                list(drawn.values()),
                geometry,
                margin,
                read,
                with_outline=self._with_outline,
                extra_slices=extra_slices,
            )
        # A dot at a non-nodule's place gives it a box.
        z = min(
            geometry.positions,
            key=lambda each: abs(each - nodule["centroid_z"]),
            default=nodule["centroid_z"],
        )
        dot = Contour(
            z, "", True, np.rint([[nodule["centroid_y"], nodule["centroid_x"]]]).astype(np.int16)
        )
        patch = crop_contours([[dot]], geometry, margin, read, extra_slices=extra_slices)
        return replace(patch, masks=patch.masks[:0])

    @cached_property
    def _outlines(self) -> dict[str, dict[int, list[Contour]]]:
        return self._dataset.outlines("nodule_id")

    @cached_property
    def _geometries(self) -> dict[str, Geometry]:
        return self._dataset.geometries()


class SheetCutter:
    """The same methods, for a data set whose sheet says where its images are."""

    has_images = True

    def __init__(self, dataset: StoredSheet) -> None:
        self._dataset, self._rows = dataset, dataset.annotations.groupby("nodule_id").indices

    def spacing(self, nodule: pd.Series) -> tuple[float, ...]:
        return self.box(nodule, 0, 0, with_pixels=True).spacing

    def box(self, nodule: pd.Series, margin: int, extra_slices: int, with_pixels: bool) -> Patch:
        return self._dataset.crop(
            self._dataset.annotations.iloc[self._rows[nodule.name]], margin, extra_slices
        )

    def cube(self, nodule: pd.Series, size: int, spacing: float) -> Patch:
        tight = self.box(nodule, 0, 0, with_pixels=True)
        step, *pixel = tight.spacing
        extra = 0 if tight.is_flat else reach(size, spacing, step) + 1
        patch = self.box(nodule, reach(size, spacing, min(pixel)) + 1, extra, with_pixels=True)
        centre = self.place(nodule)
        if tight.is_flat:
            centre = (tight.affine @ [*np.argwhere(tight.mask).mean(axis=0), 1])[:3]
        return cube(patch, centre, size, spacing)

    def place(self, nodule: pd.Series) -> np.ndarray:
        return nodule[["x", "y", "z"]].to_numpy(float)


def _unplaced(pixel: float) -> np.ndarray:
    return np.array([[0, 0, 0], [0, pixel, 0], [pixel, 0, 0]])


def _place(nodule: pd.Series, plane: np.ndarray) -> np.ndarray:
    return place_in(plane, *nodule[["centroid_y", "centroid_x", "centroid_z"]])
