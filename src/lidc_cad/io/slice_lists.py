"""The lists of slices that steps pass to each other."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from lidc_cad.core.records import Slice
from lidc_cad.io.atomic import read_json, write_json


def by_series(slices: Iterable[Slice]) -> defaultdict[str, list[Slice]]:
    grouped = defaultdict(list)
    for entry in slices:
        grouped[entry.series_uid].append(entry)
    return grouped


def write_slices(slices: list[Slice], path: Path) -> None:
    """Write JSON, which for a whole download is several times faster than CSV."""
    write_json(slices, path, indent=None)


def read_slices(paths: Iterable[Path]) -> list[Slice]:
    return [Slice._make(row) for path in paths for row in read_json(path)]
