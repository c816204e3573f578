"""A scan of any modality and its masks, with intensities in the units that features expect.

CT is in Hounsfield units. Any other modality has arbitrary units, so it is turned into z-scores:
each pixel less the whole image's mean, over its standard deviation.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from lidc_cad.core.patch import usual_axes
from lidc_cad.core.records import LUNG_BELOW
from lidc_cad.errors import InputError, ModalityError
from lidc_cad.io.flat_files import check_same_place, read_flat_image, read_flat_masks
from lidc_cad.io.image import Image
from lidc_cad.io.paths import is_picture
from lidc_cad.io.segments import Choice, Masks
from lidc_cad.io.volume_files import TwoDimensionalError, is_volume

_FAT = -50  # HU; any CT of a body has fat or air below this
_SLICES_KEPT = 64


class ScanOpener:
    """Opens scans of one modality with their masks. It keeps the last scan, for its other masks."""

    def __init__(self, modality: str) -> None:
        self.modality = modality
        # Not a method, as the cycle would keep each scan in memory until the next collection.
        self.image = lru_cache(maxsize=1)(partial(_image, modality))

    def __reduce__(self) -> tuple:
        return ScanOpener, (self.modality,)

    def volume(self, path: Path, series_uid: str = "") -> Image:
        return self.image(path, 3, series_uid, None)

    def read(
        self,
        image: Path,
        mask: Path,
        labels: Sequence[str] = (),
        pixel_size: float | None = None,
        series_uid: str = "",
    ) -> tuple[Image, Masks]:
        """Return a scan and the chosen regions drawn on it. If either file is 2D, both must be."""
        for path in (image, mask):
            _check_exists(path)
        if not (is_picture(image) or is_picture(mask)):
            from lidc_cad.io.masks import read_masks  # pydicom is slow to import

            with suppress(TwoDimensionalError):
                masks = read_masks(mask, labels)
                scan = self.volume(image, series_uid or masks.series_uid)
                masks.check_drawn_on(scan)
                return scan, masks
        masks, scan = (
            read_flat_masks(mask, Choice(tuple(labels))),
            self.image(image, 2, "", pixel_size),
        )
        check_same_place(image, mask)
        return scan, masks


def _check_exists(path: Path) -> None:
    if not os.path.exists(path):  # noqa: PTH110  (Path.exists can raise)
        raise InputError(f"{path} does not exist.")


def _image(
    modality: str, path: Path, dimensions: int, series_uid: str, pixel_size: float | None
) -> Image:
    _check_exists(path)
    if dimensions == 2:
        image = read_flat_image(path, modality, pixel_size)
    elif is_volume(path):
        from lidc_cad.io.images import read_acquired_volume

        image = read_acquired_volume(path, modality)
    else:
        from lidc_cad.io.dicom_series import read_series

        wanted = "" if modality == "other" else modality.upper()
        image = read_series(path, series_uid, wanted)._replace(modality=modality)
    image = image if modality == "ct" else _standardised(image, path)
    return image._replace(read=lru_cache(_SLICES_KEPT)(image.read))


def check_hounsfield(path: Path, *slices: np.ndarray) -> None:
    """Refuse a scan that is said to be CT, if these slices of it are not."""
    if not any((each < _FAT).any() for each in slices):
        raise ModalityError(f"{path} has neither air nor fat, so it is not in Hounsfield units.")


def slice_checksum(image: Image, index: int) -> str:
    """Name a slice by its pixels, whatever its file's format. A blank one has no name."""
    (is_swapped, flipped), pixels = usual_axes(image.steps), image.read(index)
    pixels = np.flip(pixels.T if is_swapped else pixels, flipped).astype(np.float32, order="C")
    if not np.fmin.reduce(pixels, axis=None) < np.fmax.reduce(pixels, axis=None):
        return ""
    return hashlib.sha256(pixels.data).hexdigest()[:16]


def _standardised(image: Image, path: Path) -> Image:
    voxels = np.stack([image.read(index) for index in range(len(image.origins))], dtype=np.float32)
    is_known = np.isfinite(voxels)
    known = voxels if is_known.all() else voxels[is_known]
    mean, sd = (float(f(known, dtype=float)) if known.size else 0.0 for f in (np.mean, np.std))
    if not sd > 0:
        raise InputError(f"{path} is blank.")
    if image.modality != "other" and np.count_nonzero(known < LUNG_BELOW) > known.size / 1000:
        raise ModalityError(
            f"{path} has values below {LUNG_BELOW}, as CT has and {image.modality.upper()} has not."
        )
    return image._replace(read=lambda index: np.subtract(voxels[index], mean, dtype=float) / sd)
