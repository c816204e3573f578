"""What a tournament's folder holds. The workflow reads this too, so it imports nothing heavy."""

from pathlib import Path

from lidc_cad.core.names import FIGURE, PAGE, TABLE

TOURNAMENT_TABLES = (
    "table1_confusion",
    "table2_unbalanced",
    "table3_balanced",
    "against_logistic",
    "winners",
)
TOURNAMENT_FIGURES = ("scatter_matrix", "roc", "classes", "tree")
TOURNAMENT_FILES = (
    "predictions.csv.gz",
    "rounds.csv",
    "exclusions.csv",
    "summary.md",
    "provenance.json",
)
TOURNAMENT_PAGE = f"{PAGE}/tournament.json"


def tournament_files(out: Path) -> list[Path]:
    """List the files that users see, which are all but `TOURNAMENT_PAGE`."""
    return [
        *(out / f"tables/{name}{end}" for name in TOURNAMENT_TABLES for end in TABLE),
        *(out / f"figures/{name}{end}" for name in TOURNAMENT_FIGURES for end in FIGURE),
        *(out / name for name in TOURNAMENT_FILES),
    ]
