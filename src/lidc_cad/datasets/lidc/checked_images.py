"""Reading nodules' slices from a folder of images, with the workflow's check on their pixels."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import DICOM, Exclusion, Slice
from lidc_cad.datasets.lidc import UID_ROOT
from lidc_cad.datasets.lidc.images import ScanReader
from lidc_cad.datasets.lidc.pixel_check import Wanted, measure_scan, wanted_annotations
from lidc_cad.errors import InputError
from lidc_cad.io.folders import files_under
from lidc_cad.io.image_index import index_files
from lidc_cad.io.slice_lists import by_series
from lidc_cad.nodules.crop import ReadSlice


class CheckedImages:
    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self._files = by_series(index_files(files_under(folder), UID_ROOT)[0])
        self._dataset, self._reader = dataset, ScanReader(slices_kept=128)
        self._sources: dict[str, Slice] = {}  # by the annotation that was checked on it

    def scan_of(self, nodule: pd.Series) -> tuple[ReadSlice, np.ndarray]:
        """Return a reader of a nodule's scan, and its `plane`, if its pixels are LIDC's own."""
        series = self._files[nodule["series_uid"]]
        dicom = [entry for entry in series if entry.kind == DICOM]
        key = (
            nodule["annotation_id"]
            if nodule["is_nodule"]
            else self._any_outline.get(nodule["series_uid"])
        )
        if key and key not in self._sources and (nodule["is_nodule"] or not dicom):
            # Measuring also finds which way round a volume lies.
            (checked,) = measure_scan([self._wanted[key]], series, self._reader)
            if isinstance(checked, Exclusion):
                raise InputError(checked.reason)
            self._sources[key] = checked.source
        if not (source := self._sources.get(key or "") or next(iter(dicom), None)):
            raise InputError(
                "its scan has no DICOM, nor a volume whose orientation a nodule confirms"
            )
        sources = dicom if source.kind == DICOM else [source]

        def read(slice_uid: str, z: float) -> np.ndarray:
            try:
                return self._reader.read(sources, slice_uid, z).hu
            except InputError as error:
                raise InputError(
                    f"{nodule.name} has no patch: a slice that it spans is missing or unreadable"
                ) from error

        return read, self._reader.plane(source)

    @cached_property
    def _wanted(self) -> dict[str, Wanted]:
        return wanted_annotations(self._dataset)

    @cached_property
    def _any_outline(self) -> dict[str, str]:
        return dict(self._dataset.nodules[["series_uid", "annotation_id"]].to_numpy())
