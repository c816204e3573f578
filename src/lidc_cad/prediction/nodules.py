"""Cutting a user's nodules out of their scan, and measuring them as the pipeline does."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from lidc_cad.core.patch import Patch
from lidc_cad.core.spelling import uid_in
from lidc_cad.errors import InputError, ModalityError
from lidc_cad.features import ALL_FAMILIES, FAMILIES, families_for
from lidc_cad.features.measure import measure_patch
from lidc_cad.features.region_3d import REACH
from lidc_cad.io.image import Image
from lidc_cad.io.paths import is_picture
from lidc_cad.io.scans import ScanOpener, slice_checksum
from lidc_cad.nodules.crop import crop
from lidc_cad.nodules.drawings import Drawing, Region, regions_of
from lidc_cad.prediction.edges import OFFSETS, moved
from lidc_cad.prediction.outline_check import is_dab, outline_fault
from lidc_cad.prediction.saved import SavedModel

MAX_EXTENT = 150  # mm; LIDC's longest nodule has 68
_LUNG = (-950, -500)  # HU; above the values that scanners pad with
_MARGIN = REACH + max(OFFSETS)  # pixels: what features read, with room to grow


@dataclass(frozen=True, eq=False)
class Nodule:
    """One region of a user's mask. Its patch lies as in a supine patient's DICOM."""

    region: Region
    patch: Patch
    families: tuple[str, ...] = tuple(ALL_FAMILIES)  # those that its image allows
    facts: dict[str, Any] = field(default_factory=dict)  # its columns of size and place
    identities: tuple[str, ...] = ()  # of its image; see `evaluation.identity`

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
    model: SavedModel, drawing: Drawing, opener: ScanOpener
) -> tuple[Image, list[Nodule]]:
    """Cut out a drawing's nodules as the model's own training data was. Refuse another modality."""
    try:
        if model.dimensions == 3 and is_picture(drawing.image):
            raise ModalityError(f"{drawing.image} is a 2D picture.")
        image, regions = regions_of(drawing, opener)
        if image.dimensions != model.dimensions:
            raise ModalityError(f"{drawing.image} has {image.dimensions} dimensions.")
    except ModalityError as error:
        raise ModalityError(
            f"the model takes only the modality that it was trained on, {model.dimensions}D "
            f"{model.modality.upper()}. {error}"
        ) from None
    nodules = [cut_out(image, region, drawing.image) for region in regions]
    for nodule in nodules if model.is_from_lidc else ():
        check_lung_nodule(image, nodule, is_drawn=bool(drawing.mask))
    return image, nodules


def cut_out(image: Image, region: Region, path: str = "") -> Nodule:
    """Cut out a region with the pixels around it. `path` is its image's."""
    series_uid = image.identity.series_uid or uid_in(Path(path).name)
    weights = [mask.area for mask in region.masks.values()]
    row, column = np.average(
        [mask.centre for mask in region.masks.values()], axis=0, weights=weights
    )
    facts = {
        "patient": image.identity.patient_id or series_uid or Path(path).name,
        "diameter_mm": round(region.diameter(image), 2),
        "series_uid": series_uid,
        **dict(zip("xyz", region.centre(image), strict=True)),
        "centroid_x": round(column, 2),
        "centroid_y": round(row, 2),
    }
    checksums = (
        slice_checksum(image, at) for at in {region.largest_slice, len(image.origins) // 2}
    )
    return Nodule(
        region,
        crop(image, [region.masks], _MARGIN).supine(),
        tuple(families_for(image.modality, image.dimensions, image.is_in_mm)),
        facts,
        (series_uid, image.identity.patient_id, *checksums),
    )


def check_lung_nodule(image: Image, nodule: Nodule, is_drawn: bool = True) -> None:
    """Refuse what is not in an axial chest CT or, if a user drew it, is no outline."""
    region, patch = nodule.region, nodule.patch
    if np.abs(image.normal).argmax() != 2:
        raise InputError("the image's slices are coronal or sagittal. Give the axial series.")
    sides = np.subtract(patch.mask.shape, (1, 2 * _MARGIN + 1, 2 * _MARGIN + 1)) * patch.spacing
    if sides.max() > MAX_EXTENT:
        raise InputError(
            f"{region} spans more than {MAX_EXTENT} mm. Give each nodule its own label, and pick "
            "those of nodules with --label."
        )
    if is_drawn and (fault := outline_fault(patch.mask, patch.spacing)):
        raise _no_outline(region, fault)
    slices = map(image.read, range(min(region.masks), max(region.masks) + 1))
    if np.mean([np.mean((_LUNG[0] < each) & (each < _LUNG[1])) for each in slices]) < 0.005:
        raise InputError(
            f"the slices of {region} hold no lung. The image must be a chest CT in "
            "Hounsfield units."
        )
    if is_drawn and is_dab(patch.pixels[patch.largest_slice], patch.mask[patch.largest_slice]):
        raise _no_outline(region, "it is a dab within something larger. Outline the whole nodule")


def _no_outline(region: Region, fault: str) -> InputError:
    return InputError(
        f"{region} is not the outline of one nodule: {fault}. To leave it out, pick the other "
        "labels with --label. To outline it from a point, use --at."
    )
