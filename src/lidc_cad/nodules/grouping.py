"""Deciding which readers' outlines in one scan are the same nodule."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from math import dist

from lidc_cad.nodules.outlines import Outline, Point, reading_order
from lidc_cad.nodules.verdicts import REACH_MM

Group = frozenset[Outline]


def group_outlines(outlines: Iterable[Outline]) -> list[list[Outline]]:
    """Group one scan's outlines into nodules, each in reading order.

    Overlapping outlines of different readers are joined first, best match first. Groups that
    share a reader are then joined only where the other readers show them to be one nodule.
    """
    ordered = sorted(outlines, key=reading_order)
    matches = {
        (first, second): shared / (first.voxels + second.voxels - shared)
        for first, second in combinations(ordered, 2)
        if (shared := first.overlap(second))
    }
    best_first = sorted(matches, key=matches.__getitem__, reverse=True)
    return _joined(ordered, best_first, [_share_no_reader, _drawn_in_pieces])


def group_points(points: Iterable[Point]) -> list[list[Outline]]:
    """Group one scan's points: those of different readers that are near, the nearest first.

    Near is within `REACH_MM`, or within the larger one's radius.
    """
    ordered = sorted(points, key=reading_order)
    distances: dict[tuple[Outline, Outline], float] = {
        (first, second): distance
        for first, second in combinations(ordered, 2)
        if (distance := dist(first.place, second.place))
        <= max(REACH_MM, first.size / 2, second.size / 2)  # an unknown size is passed over
    }
    return _joined(ordered, sorted(distances, key=distances.__getitem__), [_share_no_reader])


def _joined(
    ordered: Sequence[Outline],
    best_first: Sequence[tuple[Outline, Outline]],
    rules: Sequence[Callable[[Group, Group], bool]],
) -> list[list[Outline]]:
    group_of = {outline: frozenset([outline]) for outline in ordered}
    for belong_together in rules:
        for first, second in best_first:
            one, other = group_of[first], group_of[second]
            if one is not other and belong_together(one, other):
                joined = one | other
                group_of.update(dict.fromkeys(joined, joined))
    return [sorted(group, key=reading_order) for group in dict.fromkeys(group_of.values())]


def _readers(group: Group) -> set[int]:
    return {outline.reader for outline in group}


def _share_no_reader(one: Group, other: Group) -> bool:
    return _readers(one).isdisjoint(_readers(other))


def _drawn_in_pieces(one: Group, other: Group) -> bool:
    """Tell whether as many readers saw one nodule here as saw two.

    A reader saw two if they have an outline in each group. They saw one if they have an outline
    in one group only, and it covers most of an outline in the other.
    """
    saw_two = _readers(one) & _readers(other)
    saw_one = {
        whole.reader
        for wholes, pieces in ((one, other), (other, one))
        for whole in wholes
        if any(2 * whole.overlap(piece) > piece.voxels for piece in pieces)
    }
    return len(saw_one - saw_two) >= len(saw_two)
