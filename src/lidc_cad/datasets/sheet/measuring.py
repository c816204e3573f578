"""Measuring one row of a sheet: its mask or point, on its image."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lidc_cad.core.patch import Patch
from lidc_cad.datasets.sheet.cache import packed, unpacked
from lidc_cad.features import families_for
from lidc_cad.features.measure import measure_patch
from lidc_cad.features.region_3d import REACH
from lidc_cad.io.scans import ScanOpener, slice_checksum
from lidc_cad.nodules.crop import crop
from lidc_cad.nodules.drawings import Drawing, only_region, regions_of
from lidc_cad.nodules.masks import SliceMask, diameter


class Measured(NamedTuple):
    scan: dict[str, Any]  # its columns in the table of scans
    masks: dict[int, SliceMask]  # by the index of their slice
    positions: list[float]  # of those slices, in mm
    first_number: int  # of the first of them, counted from 1 at the head
    centre: list[float]  # x, y and z in the patient
    diameter_mm: float
    volume_mm3: float
    pixel_checksum: str  # of its largest slice
    features: dict[str, float]

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Measured":
        masks = {int(at): SliceMask(*unpacked(*mask)) for at, mask in stored["masks"].items()}
        return cls(**stored)._replace(masks=masks)

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"masks": {at: packed(*mask) for at, mask in self.masks.items()}}

    def slice_number(self, z: float) -> int:
        """Return the number of its slice that is nearest to a position."""
        indices = list(self.masks)
        return (
            self.first_number
            + indices[0]
            - indices[np.abs(np.subtract(self.positions, z)).argmin()]
        )


def measure_drawing(drawing: Drawing, opener: ScanOpener) -> Measured:
    """Measure every family that the image allows. Raises `InputError` if the row is unusable."""
    image, regions = regions_of(drawing, opener)
    region, middle = only_region(drawing, regions), len(image.origins) // 2
    masks, largest, patch = region.masks, region.largest_slice, crop(image, [region.masks], REACH)
    down, across = image.pixel_spacing.tolist()
    mm = 1 if image.is_in_mm else np.nan
    depth = 1 if image.dimensions == 3 else np.nan
    scan = {
        "pixel_spacing": mm * round((down * across) ** 0.5, 8),
        "slice_spacing": depth * round(float(np.median(image.widths)), 3),
        **image.acquisition,
        "dimensions": image.dimensions,
        "dicom_uid": image.identity.series_uid,
        "pixel_checksum": slice_checksum(image, middle),
    }
    return Measured(
        scan,
        masks,
        image.heights[list(masks)].round(4).tolist(),
        len(image.origins) - min(masks),
        region.centre(image),
        region.diameter(image),
        depth * float(patch.mask.sum() * np.prod(patch.spacing)),
        scan["pixel_checksum"] if largest == middle else slice_checksum(image, largest),
        features_of(patch, families_for(image.modality, image.dimensions, image.is_in_mm)),
    )


def features_of(patch: Patch, families: Sequence[str]) -> dict[str, float]:
    """Measure in single precision, as the tables have it."""
    values = measure_patch(patch.supine(), families)
    if "size3d" not in families:  # the image is 2D
        values.pop("mm_slice_spacing", None)
    return dict(zip(values, np.array(list(values.values()), np.float32).tolist(), strict=True))


def warm_up(in_3d: bool) -> None:
    """Load the compiled code once, for all workers."""
    patch = Patch.of(np.zeros((1, 1, 1)), np.ones((1, 1, 1), bool), (1, 1, 1))
    measure_patch(patch, families_for("ct", 3 if in_3d else 2))
    diameter(np.zeros((1, 2), np.intp), 1.0, 1.0)
