"""A sheet's data set as a run stores it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import dataset_folders
from lidc_cad.core.patch import Patch
from lidc_cad.core.records import Contour
from lidc_cad.core.spelling import same_form
from lidc_cad.datasets.sheet.cache import Cache, unpacked
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.errors import InputError
from lidc_cad.features import ALL_FAMILIES, MASKS, unmet_need
from lidc_cad.io.atomic import read_json
from lidc_cad.io.folders import combined_checksum, file_checksum
from lidc_cad.io.tables import read_csv
from lidc_cad.nodules.frames import Frame
from lidc_cad.nodules.stacks import framed, stack_picture
from lidc_cad.nodules.tracing import traced
from lidc_cad.settings.dataset import Sheet

if TYPE_CHECKING:
    from lidc_cad.io.image import Image
    from lidc_cad.io.scans import ScanOpener


class StoredSheet(StoredDataset):
    """The data set in `results/datasets/NAME`. Its images stay where the sheet says they are."""

    def __init__(self, results: Path, name: str) -> None:
        self.results, self.name = results, name
        self.folder, self.work = dataset_folders(results, name)
        if not (self.work / "sheet.json").exists():
            raise InputError(f"{results} has no data set {name!r}. Run the workflow first.")
        self.about = read_json(self.work / "sheet.json")
        self.sheet = Sheet(**self.about["settings"])
        self.scales, self.modality = self.sheet.scales, self.sheet.modality
        self.has_named_readers, self.slice_positions = self.about["has_named_readers"], {}
        self.cache, self.contours = Cache(self.work / "measured"), _Contours(self)

    def _read(self, table: str) -> pd.DataFrame:
        if table.startswith("diagnos"):
            return pd.DataFrame(
                columns=["nodule_id", "patient_id", "diagnosis", "finding", "method"]
            )
        if table == "overlaps" and not (self.folder / "overlaps.csv").exists():
            return pd.DataFrame(columns=["nodule_id", "first", "second", "dice", "jaccard"])
        types = {name: scale.dtype for name, scale in self.sheet.targets.items()}
        kinds = {"reader": str, **(types if table == "annotations" else {})}
        return read_csv(self.folder / f"{table}.csv", kinds)

    @property
    def digest(self) -> str:
        files = (self.folder / name for name in ("annotations.csv", "scans.csv"))
        return "D-" + combined_checksum(map(file_checksum, files))[:8]

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each annotation's file in the cache. Ratings without images have none."""
        return read_json(self.work / "keys.json")

    @property
    def coordinates(self) -> pd.DataFrame:
        return self.nodules[["nodule_id", "x", "y", "z"]]

    def scans_by_file(self) -> dict[str, str]:
        folder, rows = self.results / self.about["folder"], self.scans[["image", "series_uid"]]
        return {os.path.realpath(folder / image): uid for image, uid in rows.to_numpy().tolist()}

    def check_same_outcome(self, other: Dataset) -> None:
        """Refuse another data set whose positive outcome is this one's negative."""
        theirs = other.sheet.outcome if isinstance(other, StoredSheet) else None
        for value in theirs.positive if theirs else ():
            if same_form(str(value)) in self.about["negatives"]:
                raise InputError(
                    f"test_on: {value!r} is the positive outcome in {other.name}, but "
                    f"the negative in {self.name}."
                )

    def check_families(self, families: Iterable[str]) -> None:
        dimensions, is_in_mm = (
            self.scans["dimensions"].min(),
            self.scans["pixel_spacing"].notna().all(),
        )
        for name in (each for each in families if each in ALL_FAMILIES and self.keys):
            if need := unmet_need(name, self.modality, dimensions, is_in_mm):
                raise InputError(f"the {name} features need {need}, which {self.name} lacks.")

    def features(self, kind: str) -> pd.DataFrame:
        if not self.keys:
            raise InputError(f"{self.sheet.path} names no images, so it has no features.")
        return super().features(MASKS[0] if kind in MASKS else kind)  # its masks have no drawn line

    def largest_slices(self) -> dict[str, list[Contour]]:
        rows = self.annotations[["annotation_id", "z"]].to_numpy().tolist()
        return {key: _traced(self.measured(key), z) for key, z in rows}

    def measured(self, annotation_id: str) -> dict[str, Any]:
        if not (stored := self.cache.get(self.keys[annotation_id])):
            raise InputError(
                f"{self.cache.folder} has lost files. Delete {self.work}, and run again."
            )
        return dict(stored)

    def crop(self, annotations: pd.DataFrame, margin: int, extra_slices: int = 0) -> Patch:
        """Cut out one nodule, with a mask for each reader of these rows of `annotations`."""
        from lidc_cad.nodules.crop import crop  # numba is slow to import
        from lidc_cad.nodules.masks import SliceMask, joined

        scan, readers = self._scans.loc[annotations["series_uid"].iloc[0]], []
        for _, own in annotations.groupby("reader", sort=False):
            pieces = (self.measured(key)["masks"] for key in own["annotation_id"])
            readers.append(
                joined(
                    {
                        int(at) + extra_slices: SliceMask(*unpacked(*mask))
                        for at, mask in each.items()
                    }
                    for each in pieces
                )
            )
        return crop(self._image(scan).padded(extra_slices), readers, margin, extra_slices)

    def pictures(self) -> Iterator[tuple[str, str]]:
        """Yield each nodule's id, and the picture of its slices for the report's viewer."""
        for key, own in self.annotations.groupby("nodule_id", sort=False):
            image = self._image(self._scans.loc[own["series_uid"].iloc[0]])
            slices: dict[float, int] = {}
            for measured in map(self.measured, own["annotation_id"]):
                slices |= dict(zip(measured["positions"], map(int, measured["masks"]), strict=True))
            frame = Frame.for_viewer(
                line for each in own["annotation_id"] for line in self.contours[each]
            )
            cuts = [framed(image.read(slices[z]), frame) for z in sorted(slices)]
            yield str(key), stack_picture(cuts, self.modality == "ct")

    def _image(self, scan: pd.Series) -> "Image":
        pixel_size = scan["pixel_spacing"] if scan["pixel_spacing"] > 0 else None
        path = self.results / self.about["folder"] / scan["image"]
        return self._reader.image(path, scan["dimensions"], scan["dicom_uid"], pixel_size)

    @cached_property
    def _scans(self) -> pd.DataFrame:
        return self.scans.set_index("series_uid")

    @cached_property
    def _reader(self) -> "ScanOpener":
        from lidc_cad.io.scans import ScanOpener

        return ScanOpener(self.modality)


class _Contours(Mapping[str, list[Contour]]):
    """Lines around each annotation's mask, for figures. They are traced when asked for."""

    def __init__(self, dataset: StoredSheet) -> None:
        self._dataset = dataset

    def __getitem__(self, key: str) -> list[Contour]:
        return _traced(self._dataset.measured(key))

    def __iter__(self) -> Iterator[str]:
        return iter(self._dataset.keys)

    def __len__(self) -> int:
        return len(self._dataset.keys)


def _traced(measured: dict[str, Any], only: float | None = None) -> list[Contour]:
    """Trace the edge of a mask on every slice, or on the one at `only`."""
    masks = {
        z: unpacked(*mask)
        for z, mask in zip(measured["positions"], measured["masks"].values(), strict=True)
        if only in (None, z)
    }
    return traced(masks)
