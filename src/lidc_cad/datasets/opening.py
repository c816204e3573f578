"""Choosing a data set: by its name in a run, or for work outside the workflow."""

from pathlib import Path

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.datasets.lidc.scales import SCALES
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.errors import InputError
from lidc_cad.settings.cohort import find_rating


def stored_dataset(results: Path, name: str) -> StoredDataset:
    return StoredDataset(results) if name == LIDC else StoredSheet(results, name)


def open_dataset(
    results: Path | None, name: str | None = None, rating: str | None = None
) -> Dataset:
    """Return a data set of a run or, without a run, LIDC with the bundled features.

    Without a `name` it is LIDC if that can be meant, or else the only one with this `rating`.
    """
    if name not in (None, LIDC):
        return StoredSheet(results or Path("results"), str(name))
    if not results:
        from lidc_cad.datasets.lidc.reader import read_lidc  # numba is slow to import

        return read_lidc()[0]
    names = _sheets_in(results)
    is_lidc = (results / "data/verdicts.csv").exists() and (rating is None or rating in SCALES)
    if name or is_lidc or not names:
        return StoredDataset(results)
    sheets = [StoredSheet(results, each) for each in names]
    fitting = [each for each in sheets if rating is None or find_rating(each.sheet, rating)]
    if len(fitting) != 1:
        if len(sheets) == 1:
            return sheets[0]  # whose settings will say which ratings it has
        raise InputError(f"which data set of {results}? Give `dataset`: {' or '.join(names)}.")
    return fitting[0]


def is_a_run(results: Path, dataset: str | None) -> bool:
    """Whether a folder holds a run that may have this data set."""
    return (results / "data/verdicts.csv").exists() or (
        dataset != LIDC and bool(_sheets_in(results))
    )


def _sheets_in(results: Path) -> list[str]:
    return sorted(path.parent.name for path in results.glob(".work/datasets/*/sheet.json"))


def source_of(dataset: Dataset) -> object:
    """Return the value of the setting `dataset` that stands for this one."""
    return dataset.sheet if isinstance(dataset, StoredSheet) else LIDC
