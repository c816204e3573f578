"""Cutting a user's nodules out of their scan, and measuring them as the pipeline does."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from lidc_cad.errors import InputError
from lidc_cad.features.measure import measure, measure_solid
from lidc_cad.features.solid import REACH
from lidc_cad.imaging.image import Image
from lidc_cad.imaging.segments import Masks, Segment
from lidc_cad.nodules.window import window
from lidc_cad.prediction.edges import OFFSETS, moved
from lidc_cad.prediction.outline_check import is_dab, outline_fault

MAX_EXTENT = 150  # mm; LIDC's longest nodule has 68
_LUNG = (-950, -500)  # HU; above the values that scanners pad with
_MARGIN = REACH + max(OFFSETS)  # pixels: what features read, with room to grow


class Nodule(NamedTuple):
    label: int
    name: str
    hu: np.ndarray  # (slices, rows, columns), turned to lie as in a supine patient's DICOM
    mask: np.ndarray
    spacing: tuple[float, ...]

    @property
    def largest_slice(self) -> int:
        return int(self.mask.sum(axis=(1, 2)).argmax())

    @property
    def pieces(self) -> int:
        return int(ndimage.label(self.mask, np.ones((3, 3, 3)))[1])

    def moved(self, pixels: int) -> "Nodule":
        """Move the mask's edge outwards within its slices, or inwards if `pixels` is negative."""
        return self._replace(mask=moved(self.mask, pixels))

    def features(self, with_outline: bool = True) -> dict[str, float]:
        """Measure everything. `with_outline=False` leaves the outermost pixels out of the 63."""
        hu, mask = self.hu[self.largest_slice], self.mask[self.largest_slice]
        if not with_outline and (inside := moved(mask[None], -1)[0]).any():
            mask = inside
        values = measure(hu, mask) | measure_solid(self.hu, self.mask, self.spacing)
        return {name: float(str(np.float32(value))) for name, value in values.items()}  # as in CSV


def cut_out(image: Image, masks: Masks) -> list[Nodule]:
    """Give each region with the pixels around it. Refuses any that is not one nodule's outline."""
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
    voxels = segment.voxels(image)
    first, last = voxels[:, 0].min(), voxels[:, 0].max()
    # A tilted gantry slides each slice along the last. Whole pixels undo that without resampling.
    slides = (image.origins[first : last + 1] - image.origins[first]) @ np.linalg.pinv(image.steps)
    slides = np.rint(slides).astype(int)
    levels = voxels[:, 0] - first
    places = voxels[:, 1:] + slides[levels]
    corner = places.min(axis=0) - _MARGIN
    mask = np.zeros((len(slides), *np.ptp(places, axis=0) + 1 + 2 * _MARGIN), bool)
    mask[levels, *(places - corner).T] = True

    # Where gaps are uneven, this mean gives the volume that each slice's own width would.
    spacing = round(float(image.widths[voxels[:, 0]].mean()), 4), *image.pixel_spacing.tolist()
    if fault := outline_fault(mask, spacing):
        raise _no_outline(segment, fault)
    slices = [image.read(index) for index in range(first, last + 1)]
    if np.mean([(_LUNG[0] < each) & (each < _LUNG[1]) for each in slices]) < 0.005:
        raise InputError(
            f"the slices of {segment} hold no lung. The image must be a chest CT in "
            "Hounsfield units."
        )
    hu = [
        window(pixels, tuple(corner - slide), mask.shape[1:], np.nan)
        for pixels, slide in zip(slices, slides, strict=True)
    ]
    nodule = Nodule(segment.label, segment.name, np.array(hu), mask, spacing)
    if is_dab(nodule.hu[nodule.largest_slice], mask[nodule.largest_slice]):
        raise _no_outline(segment, "it is a dab within something larger. Outline the whole nodule")
    return _supine(nodule, image.steps)


def _no_outline(segment: Segment, fault: str) -> InputError:
    return InputError(
        f"{segment} is not the outline of one nodule: {fault}. To leave it out, pick the other "
        "labels with --label."
    )


def _supine(nodule: Nodule, steps: np.ndarray) -> Nodule:
    """Turn the arrays so that rows count towards the back, and columns towards the left."""
    hu, mask, spacing = nodule.hu, nodule.mask, nodule.spacing
    if abs(steps[0, 0]) > abs(steps[0, 1]):  # rows run across the patient
        hu, mask, steps = hu.swapaxes(1, 2), mask.swapaxes(1, 2), steps[::-1]
        spacing = spacing[0], spacing[2], spacing[1]
    backwards = tuple(axis for axis, step in ((1, steps[0, 1]), (2, steps[1, 0])) if step < 0)
    return nodule._replace(
        hu=np.flip(hu, backwards), mask=np.flip(mask, backwards), spacing=spacing
    )
