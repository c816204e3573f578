"""From what a user gives, a mask's file or a point, to masks on a scan's slices."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from lidc_cad.errors import InputError
from lidc_cad.io.image import Image
from lidc_cad.io.scans import ScanOpener, check_hounsfield
from lidc_cad.nodules.masks import SliceMask, diameter, voxel_masks


class Drawing(NamedTuple):
    """An image, and either a mask on it or a point to outline from."""

    image: str
    mask: str = ""
    labels: tuple[str, ...] = ()  # the mask's regions to take; with none, all
    point: tuple[float, float, float] | None = None  # in the patient's coordinates
    diameter: float | None = None  # in mm, of the nodule at that point
    pixel_size: float | None = None  # in mm, if the image is 2D and states none
    series_uid: str = ""  # to take, if the image's folder holds several


class Region(NamedTuple):
    """One nodule's masks, by the index of their slice."""

    label: int
    name: str
    masks: dict[int, SliceMask]

    def __str__(self) -> str:
        return f"label {self.label}" + f" ({self.name})" * bool(self.name)

    @property
    def largest_slice(self) -> int:
        return max(self.masks, key=lambda index: self.masks[index].area)

    def centre(self, image: Image) -> list[float]:
        """Return the x, y and z of its centroid in the patient; NaN for a 2D image."""
        places = [image.origins[at] + mask.centre @ image.steps for at, mask in self.masks.items()]
        centre = np.average(places, axis=0, weights=[mask.area for mask in self.masks.values()])
        return (centre.round(2) if image.dimensions == 3 else centre * np.nan).tolist()

    def diameter(self, image: Image) -> float:
        """Return the longest line within a slice, in mm; NaN if the pixels' size is unknown."""
        down, across = image.pixel_spacing.tolist()
        pixels = (np.argwhere(mask.pixels).copy() for mask in self.masks.values())
        return max(diameter(each, down, across) for each in pixels) if image.is_in_mm else np.nan


def regions_of(drawing: Drawing, opener: ScanOpener) -> tuple[Image, list[Region]]:
    """Open the image, and place each of the mask's regions on it or outline the point."""
    path = Path(drawing.image)
    if drawing.mask:
        image, drawn = opener.read(
            path, Path(drawing.mask), drawing.labels, drawing.pixel_size, drawing.series_uid
        )
        regions = [Region(s.label, s.name, voxel_masks(s.voxels(image))) for s in drawn.segments]
        if image.modality == "ct":
            slices = {len(image.origins) // 2, *(region.largest_slice for region in regions)}
            check_hounsfield(path, *map(image.read, slices))
        return image, regions
    from lidc_cad.nodules.from_point import outline_point  # SciPy is slow to import

    if opener.modality != "ct" or not drawing.point:
        raise InputError("it has no mask, and only lung nodules on CT are outlined from a point.")
    image = opener.volume(path, drawing.series_uid)
    check_hounsfield(
        path,
        image.read(len(image.origins) // 2),
        image.read(
            int(
                image.locate(np.array([drawing.point]))[0, 0]
                .round()
                .clip(0, len(image.origins) - 1)
            )
        ),
    )
    return image, [Region(1, "", outline_point(image, np.array(drawing.point), drawing.diameter))]


def only_region(drawing: Drawing, regions: list[Region]) -> Region:
    if len(regions) > 1:
        held = ", ".join(map(str, regions[:5]))
        raise InputError(
            f"{drawing.mask} has several regions ({held}). Name one in a column label."
        )
    return regions[0]
