"""An annotation as filled masks, and its largest slice."""

from dataclasses import dataclass
from functools import cached_property

from lidc_cad.nodules.masks import SliceMask, slice_masks
from lidc_cad.sources.records import Annotation


@dataclass(frozen=True, eq=False)
class Outline:
    """Sizes count the drawn line, so nodules and slices are the same under both conventions."""

    annotation: Annotation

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

    @property
    def reader(self) -> int:
        return self.annotation.reader

    def overlap(self, other: "Outline") -> int:
        """Count the voxels that both outlines hold."""
        shared = self.masks.keys() & other.masks.keys()
        return sum(self.masks[z].overlap(other.masks[z]) for z in shared)


def reading_order(outline: Outline) -> tuple[int, str]:
    return outline.reader, outline.annotation.xml_nodule_id


def largest_first(outline: Outline) -> tuple[int, int, int, str]:
    """Sort by the largest slice's area; break ties by voxels, then by reading order."""
    return -outline.areas[outline.z], -outline.voxels, *reading_order(outline)
