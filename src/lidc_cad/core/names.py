"""How the results are named. The workflow reads this too, so it imports nothing heavy."""

from collections.abc import Iterable
from pathlib import Path

LIDC = "lidc"  # the data set that needs no sheet
TABLE = (".csv", ".md", ".tex")
FIGURE = (".png", ".pdf")
PAGE = ".page"  # the folder, beside a step's tables and figures, with the report's copy of them
Outputs = dict[str, Path]  # what a step or command may write, by file name


def by_name(paths: Iterable[Path | str]) -> Outputs:
    return {path.name: path for path in map(Path, paths)}


def features_file(kind: str) -> str:
    """Name the table in data/ of a mask convention, or of a region of the 3D features."""
    flat = {"with_outline": "features", "inside_outline": "features_inside_outline"}
    return f"{flat.get(kind, f'features_3d/{kind}')}.csv"


def dataset_folders(results: Path, name: str) -> tuple[Path, Path]:
    """Return the folder of a data set's tables, and that of its working files."""
    if name == LIDC:
        return results / "data", results / ".work"
    return results / "datasets" / name, results / ".work/datasets" / name
