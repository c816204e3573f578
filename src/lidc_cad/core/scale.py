"""The scale on which readers give a rating."""

import re
from collections.abc import Iterable, Sequence
from math import ceil, floor
from typing import NamedTuple

Level = int | str
OUTCOME = "outcome"  # the name of the scale, and of the column, of what a nodule turned out to be


class Scale(NamedTuple):
    """A rating's name and the levels that it can take.

    A distribution over a scale has a share for each level, in the columns `p1`, `p2` and so on.
    A level's *rank* is its place among the levels, counted from 1.

    Parameters
    ----------
    name : str
        The rating's column in the table of annotations.
    levels : tuple of int or str
        Lowest first.
    ordered : bool
        False if the levels are only categories.
    low, high : tuple of levels
        The two sides of a binary label or an ROC curve. Any level between them is on neither.
    meaning : str
        What the levels stand for, in words.

    Examples
    --------
    >>> risk = Scale("risk", ("2", "3", "4a", "4b", "5"), low=("2", "3"), high=("4b", "5"))
    >>> risk.columns, risk.middle
    (['p1', 'p2', 'p3', 'p4', 'p5'], 3.0)
    """

    name: str
    levels: tuple[Level, ...]
    ordered: bool = True
    low: tuple[Level, ...] = ()
    high: tuple[Level, ...] = ()
    meaning: str = ""

    @property
    def columns(self) -> list[str]:
        return share_columns(len(self.levels))

    @property
    def title(self) -> str:
        return rating_name(self.name)

    @property
    def middle(self) -> float:
        """The rank halfway between the highest low level and the lowest high one."""
        return (self.levels.index(self.low[-1]) + self.levels.index(self.high[0])) / 2 + 1

    @property
    def middle_in_words(self) -> str:
        """The level at the `middle`, or the two that it lies between."""
        below, above = self.levels[floor(self.middle) - 1], self.levels[ceil(self.middle) - 1]
        return str(below) if below == above else f"the step from {below} to {above}"

    @property
    def values(self) -> Sequence[Level]:
        """The levels as numbers, for a mean rating. Words count from 1."""
        return self.levels if self.dtype == "Int64" else range(1, len(self.levels) + 1)

    @property
    def labels(self) -> list[str]:
        return list(map(str, self.levels))

    @property
    def dtype(self) -> str:
        """The type of a column of its levels, in which a cell may be unrated."""
        return "Int64" if isinstance(self.levels[0], int) else "object"

    @property
    def proper_score(self) -> str:
        return "rps" if self.ordered else "log_loss"


def share_columns(levels: int) -> list[str]:
    """Name the columns that hold a distribution over this many levels: p1, p2, ..."""
    return [f"p{rank}" for rank in range(1, levels + 1)]


def shares_in(columns: Iterable[str]) -> list[str]:
    """Pick those columns out of a table's."""
    return [name for name in columns if re.fullmatch(r"p\d+", name)]


def rating_name(rating: str) -> str:
    return rating[:1].upper() + rating[1:].replace("_", " ")
