"""Cutting a user's nodules out of their scan, and measuring them as the pipeline does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy import ndimage

from lidc_cad.core.patch import Patch
from lidc_cad.errors import InputError, ModalityError
from lidc_cad.features import ALL_FAMILIES, FAMILIES, families_for
from lidc_cad.features.measure import measure_patch
from lidc_cad.features.region_3d import REACH
from lidc_cad.io.image import Image
from lidc_cad.io.images import read_image
from lidc_cad.io.masks import read_masks
from lidc_cad.io.paths import is_picture
from lidc_cad.io.scans import ScanOpener, check_hounsfield
from lidc_cad.io.segments import Masks, Segment
from lidc_cad.nodules.crop import crop
from lidc_cad.nodules.masks import voxel_masks
from lidc_cad.prediction.edges import OFFSETS, moved
from lidc_cad.prediction.outline_check import is_dab, outline_fault
from lidc_cad.prediction.saved import SavedModel

MAX_EXTENT = 150  # mm; LIDC's longest nodule has 68
_LUNG = (-950, -500)  # HU; above the values that scanners pad with
_MARGIN = REACH + max(OFFSETS)  # pixels: what features read, with room to grow


@dataclass(frozen=True, eq=False)
class Nodule:
    """One region of a user's mask. Its patch lies as in a supine patient's DICOM."""

    label: int
    name: str
    patch: Patch
    families: tuple[str, ...] = tuple(ALL_FAMILIES)  # those that its image allows

    @property
    def pieces(self) -> int:
        return int(ndimage.label(self.patch.mask, np.ones((3, 3, 3)))[1])

    def moved(self, pixels: int) -> "Nodule":
        """Move the mask's edge outwards within its slices, or inwards if `pixels` is negative."""
        return (
            replace(self, patch=self.patch.with_mask(moved(self.patch.mask, pixels)))
            if pixels
            else self
        )

    @cached_property
    def features(self) -> dict[str, float]:
        return _as_in_tables(measure_patch(self.patch, self.families))

    @property
    def features_inside_outline(self) -> dict[str, float]:
        """The features with the outermost pixels left out of the 2D families."""
        mask = self.patch.mask
        inside = moved(mask, -1) & (np.arange(len(mask)) == self.patch.largest_slice)[:, None, None]
        patch = self.patch.with_mask(inside) if inside.any() else self.patch
        return self.features | _as_in_tables(measure_patch(patch, FAMILIES))


def _as_in_tables(values: dict[str, float]) -> dict[str, float]:
    return {name: float(str(np.float32(value))) for name, value in values.items()}


def read_nodules(
    model: SavedModel, image: Path, mask: Path, labels: Sequence[str], pixel_size: float | None
) -> list[Nodule]:
    """Cut out a mask's regions as the model's own training data was. Refuse another modality."""
    dimensions = model.about.get("dimensions", 3)
    try:
        if model.is_from_lidc:
            if is_picture(image):
                raise ModalityError(f"{image} is a 2D picture.")
            masks = read_masks(mask, labels)
            return cut_out(read_image(image, masks.series_uid), masks)
        scan, masks = ScanOpener(model.modality).read(image, mask, labels, pixel_size)
        if scan.dimensions != dimensions:
            raise ModalityError(f"{image} has {scan.dimensions} dimensions.")
        families = tuple(families_for(scan.modality, scan.dimensions, scan.is_in_mm))
        drawn = {each: voxel_masks(each.voxels(scan)) for each in masks.segments}
        if scan.modality == "ct":
            slices = {len(scan.origins) // 2}.union(*drawn.values())
            check_hounsfield(image, *map(scan.read, slices))
    except ModalityError as error:
        raise ModalityError(
            f"the model takes only the modality that it was trained on, {dimensions}D "
            f"{model.modality.upper()}. {str(error).partition(' A data set')[0]}"
        ) from None
    return [
        Nodule(each.label, each.name, crop(scan, [outlined], _MARGIN).supine(), families)
        for each, outlined in drawn.items()
    ]


def cut_out(image: Image, masks: Masks) -> list[Nodule]:
    """Cut out each region with the pixels around it. Refuse any that is not one nodule."""
    if np.abs(image.normal).argmax() != 2:
        raise InputError("the image's slices are coronal or sagittal. Give the axial series.")
    masks.check_drawn_on(image)
    return [_nodule(image, segment) for segment in masks.segments]


def _nodule(image: Image, segment: Segment) -> Nodule:
    if np.ptp(segment.points, axis=0).max() > MAX_EXTENT:
        raise InputError(
            f"{segment} spans more than {MAX_EXTENT} mm. Give each nodule its own label, and pick "
            "those of nodules with --label."
        )
    image = image._replace(read=cache(image.read))
    outlined = voxel_masks(segment.voxels(image))
    patch = crop(image, [outlined], _MARGIN)
    if fault := outline_fault(patch.mask, patch.spacing):
        raise _no_outline(segment, fault)
    slices = map(image.read, range(min(outlined), max(outlined) + 1))
    if np.mean([(_LUNG[0] < each) & (each < _LUNG[1]) for each in slices]) < 0.005:
        raise InputError(
            f"the slices of {segment} hold no lung. The image must be a chest CT in "
            "Hounsfield units."
        )
    if is_dab(patch.pixels[patch.largest_slice], patch.mask[patch.largest_slice]):
        raise _no_outline(segment, "it is a dab within something larger. Outline the whole nodule")
    return Nodule(segment.label, segment.name, patch.supine())


def _no_outline(segment: Segment, fault: str) -> InputError:
    return InputError(
        f"{segment} is not the outline of one nodule: {fault}. To leave it out, pick the other "
        "labels with --label."
    )
