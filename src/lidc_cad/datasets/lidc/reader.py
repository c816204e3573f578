"""LIDC as a `Dataset`."""

from collections.abc import Callable, Iterable

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Reading, Slice
from lidc_cad.datasets.lidc import bundle
from lidc_cad.datasets.lidc.annotations import read_annotations
from lidc_cad.datasets.lidc.pylidc_db import all_slice_positions
from lidc_cad.datasets.lidc.scales import MALIGNANCY, SCALES
from lidc_cad.datasets.lidc.scans import scan_table
from lidc_cad.errors import InputError
from lidc_cad.nodules.tables import nodule_tables


class Lidc(Dataset):
    """A data set whose features come from the bundle, if its outlines are LIDC's own."""

    @property
    def marks(self) -> pd.DataFrame:
        return pd.DataFrame(bundle.marks())

    def features(self, kind: str) -> pd.DataFrame:
        return bundle.features(bundle.keys(self, kind), kind)


def read_lidc(
    annotations: str = "pylidc", slices: Callable[[], Iterable[Slice]] = list
) -> tuple[Lidc, Reading]:
    """Read outlines and ratings from where the setting `annotations` says, and group them.

    `slices` lists the images. It is called only for the headers of scans that are not LIDC's.
    """
    reading, positions = read_annotations(annotations), all_slice_positions()
    if not reading.annotations:
        raise InputError(f"{annotations} holds no rated outline of a nodule.")
    scans = scan_table(reading.readers, slices)
    tables = nodule_tables(reading, scans, MALIGNANCY, positions)._asdict()
    contours = {each.id: list(each.contours) for each in reading.annotations}
    return Lidc(SCALES, scans, **tables, contours=contours, slice_positions=positions), reading
