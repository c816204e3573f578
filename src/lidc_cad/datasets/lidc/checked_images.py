"""Reading nodules' slices from a folder of images, with the workflow's check on their pixels."""

from pathlib import Path

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import DICOM, Exclusion
from lidc_cad.datasets.lidc import UID_ROOT
from lidc_cad.datasets.lidc.images import ScanReader
from lidc_cad.datasets.lidc.pixel_check import measure_scan, wanted_annotations
from lidc_cad.errors import InputError
from lidc_cad.io.folders import files_under
from lidc_cad.io.image_index import index_files
from lidc_cad.io.slice_lists import by_series
from lidc_cad.nodules.crop import ReadSlice


class CheckedImages:
    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self._files = by_series(index_files(files_under(folder), UID_ROOT)[0])
        self._wanted, self._reader = wanted_annotations(dataset), ScanReader()

    def slices_of(self, nodule: pd.Series) -> ReadSlice:
        """Return a reader of the scan's slices, if the nodule's largest is LIDC's own."""
        series = self._files[nodule["series_uid"]]
        # Measuring also finds which way round a volume lies.
        (checked,) = measure_scan([self._wanted[nodule["annotation_id"]]], series)
        if isinstance(checked, Exclusion):
            raise InputError(checked.reason)
        dicom = [entry for entry in series if entry.kind == DICOM]
        sources = dicom if checked.source.kind == DICOM else [checked.source]

        def read(slice_uid: str, z: float) -> np.ndarray:
            try:
                return self._reader.read(sources, slice_uid, z).hu
            except InputError as error:
                raise InputError(
                    f"{nodule.name} has no patch: another of its slices, or an extra one, is "
                    "missing or unreadable"
                ) from error

        return read
