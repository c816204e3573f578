"""Choosing the data set for work outside the workflow."""

from pathlib import Path

from lidc_cad.core.dataset import Dataset
from lidc_cad.datasets.stored import StoredDataset


def open_dataset(results: Path | None) -> Dataset:
    """Return the data set of a run or, without one, LIDC's own with the bundled features."""
    if results:
        return StoredDataset(results)
    from lidc_cad.datasets.lidc.reader import read_lidc  # numba is slow to import

    return read_lidc()[0]
