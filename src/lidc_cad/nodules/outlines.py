"""An annotation as filled masks, and a nodule as its readers' outlines."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lidc_cad.core.records import POSITION_TOLERANCE, Annotation, Mark
from lidc_cad.nodules.masks import SliceMask, diameter, slice_masks


@dataclass(frozen=True, eq=False)
class Outline:
    """An annotation with its contours filled.

    Sizes count the drawn line, so nodules and slices are the same under both conventions.
    """

    annotation: Annotation
    _overlaps: dict["Outline", int] = field(default_factory=dict, repr=False)

    @cached_property
    def masks(self) -> dict[float, SliceMask]:
        return slice_masks(self.annotation.contours)

    @cached_property
    def areas(self) -> dict[float, int]:
        return {z: mask.area for z, mask in self.masks.items()}

    @cached_property
    def voxels(self) -> int:
        return sum(self.areas.values())

    @cached_property
    def z(self) -> float:
        """The position of the largest slice; of equal ones, the lowest."""
        return max(self.areas, key=self.areas.__getitem__)

    @cached_property
    def diameter(self) -> float:
        """The longest line within one contour, in pixels."""
        return max(diameter(c.points, 1.0, 1.0) for c in self.annotation.contours if c.inclusion)

    @cached_property
    def centroid(self) -> np.ndarray:
        """The mean position in millimetres, row and column of its voxels."""
        centres = np.array([(z, *mask.centre) for z, mask in self.masks.items()])
        weights = np.maximum(list(self.areas.values()), not self.voxels)  # holes can leave none
        return (centres * weights[:, None]).sum(axis=0) / weights.sum()

    @property
    def reader(self) -> int:
        return self.annotation.reader

    def holds(self, mark: Mark) -> bool:
        return any(
            abs(z - mark.z) < POSITION_TOLERANCE and mask.holds(mark.row, mark.column)
            for z, mask in self.masks.items()
        )

    def overlap(self, other: "Outline") -> int:
        """Count the voxels that both outlines hold."""
        if other not in self._overlaps:
            shared = self.masks.keys() & other.masks.keys()
            self._overlaps[other] = sum(self.masks[z].overlap(other.masks[z]) for z in shared)
        return self._overlaps[other]


@dataclass(frozen=True, eq=False, kw_only=True)
class Filled(Outline):
    """An annotation that came as masks, by the position of their slice."""

    filled: dict[float, SliceMask]

    @cached_property
    def masks(self) -> dict[float, SliceMask]:
        return self.filled


@dataclass(frozen=True, eq=False, kw_only=True)
class Point(Outline):
    """An annotation that covers no voxel. Its `place` is x, y and z, and its `size` a diameter."""

    place: tuple[float, float, float]
    size: float

    @cached_property
    def masks(self) -> dict[float, SliceMask]:
        return {self.place[2]: SliceMask(0, 0, np.zeros((0, 0), bool))}

    @cached_property
    def centroid(self) -> np.ndarray:
        return np.array(self.place[::-1])


class Nodule(NamedTuple):
    id: str
    outlines: list[Outline]  # in reading order
    voting: list[Outline]  # each reader's largest piece
    largest: Outline
    centroid: np.ndarray  # the mean of the voting outlines'

    @classmethod
    def of(cls, outlines: list[Outline]) -> "Nodule":
        by_size = sorted(outlines, key=largest_first)
        pieces = {outline.reader: outline for outline in reversed(by_size)}
        voting = sorted(pieces.values(), key=reading_order)
        centroid = np.mean([outline.centroid for outline in voting], axis=0)
        return cls("N" + outlines[0].annotation.id[1:], outlines, voting, by_size[0], centroid)


def reading_order(outline: Outline) -> tuple[int, str]:
    return outline.reader, outline.annotation.xml_nodule_id


def largest_first(outline: Outline) -> tuple[int, int, int, str]:
    """Sort by the largest slice's area; break ties by voxels, then by reading order."""
    return -outline.areas[outline.z], -outline.voxels, *reading_order(outline)
