"""Images and masks with two dimensions: pictures such as PNG, and 2D DICOM, NIfTI or NRRD."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from PIL import ImageOps

from lidc_cad.core.records import MAX_IMAGE_SIDE
from lidc_cad.errors import InputError, ModalityError
from lidc_cad.io.image import AXIAL, Image
from lidc_cad.io.label_volumes import marked_voxels
from lidc_cad.io.paths import is_picture
from lidc_cad.io.segments import Choice, Masks, Segment

_LUMA = (0.299, 0.587, 0.114)  # ITU-R 601, as Pillow has it
_MAX_SIDE = 2 * MAX_IMAGE_SIDE  # a mammogram has up to 6,000 pixels


@dataclass(frozen=True, eq=False)
class FlatSegment(Segment):
    """A region of a 2D mask. Its `points` are slice 0, a row and a column."""

    shape: tuple[int, ...]

    def voxels(self, image: Image) -> np.ndarray:
        if self.shape != image.shape:
            sizes = (f"{shape[1]} x {shape[0]}" for shape in (self.shape, image.shape))
            raise self._misfit("is drawn on {} pixels, not {}".format(*sizes))
        return self.points


def read_flat_image(path: Path, modality: str, pixel_size: float | None = None) -> Image:
    """Read a 2D image in shades of grey. `pixel_size`, in mm, serves if the file states none."""
    pixels, stated = _read(path, as_mask=False, modality=modality)
    spacing = stated or (pixel_size and (pixel_size, pixel_size))
    return Image.flat(pixels.astype(np.float32))._replace(
        steps=AXIAL * np.reshape(spacing or (1, 1), (2, 1)),
        modality=modality,
        dimensions=2,
        is_in_mm=bool(spacing),
    )


def read_flat_masks(path: Path, choice: Choice) -> Masks:
    """Read the chosen regions of a 2D mask. Black and transparent pixels are background."""
    layer, _ = _read(path, as_mask=True)
    places, values = marked_voxels(path, layer, choice)
    if not len(places):
        raise InputError(f"{path} marks no pixel.")
    labels = choice.among(path, dict.fromkeys(map(int, np.unique(values)), ""))
    return Masks(
        [
            FlatSegment(
                label,
                "",
                np.transpose(np.unravel_index(places[values == label], (1, *layer.shape))),
                layer.shape,
            )
            for label in labels
        ]
    )


def _read(path: Path, as_mask: bool, modality: str = "other") -> tuple[np.ndarray, tuple | None]:
    """Return a file's pixels, and the spacing of its rows and columns if it states that."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, but its image or mask has two dimensions.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return (_picture(path, as_mask), None) if is_picture(path) else _itk(path, modality)
    except InputError:
        raise
    except Exception as error:  # the libraries raise a dozen unrelated types on damaged files
        raise InputError(f"{path} is truncated or damaged, or is no image.") from error


def _picture(path: Path, as_mask: bool) -> np.ndarray:
    with PIL.Image.open(path) as file:
        _check_size(path, file.size, getattr(file, "n_frames", 1))
        picture = ImageOps.exif_transpose(file)  # as a viewer shows it
        if picture.mode.startswith(("I", "F")) or (as_mask and _holds_labels(picture)):
            return np.asarray(picture)
        picture = picture.convert("RGBA") if picture.mode == "P" else picture
        grey = np.asarray(picture.convert("L"))
        if as_mask and "A" in picture.getbands():
            is_opaque = np.asarray(picture.getchannel("A")) > 0
            # On a transparent layer, black paint marks too.
            return grey * is_opaque if is_opaque.all() or grey[is_opaque].any() else is_opaque * 1
        return grey


def _holds_labels(picture: PIL.Image.Image) -> bool:
    """Whether a picture has a palette whose numbers are labels, with 0 as the background."""
    if picture.mode != "P":
        return False
    colours = np.asarray(picture.convert("RGBA"))
    is_background = ~colours[..., :3].any(axis=2) | (colours[..., 3] == 0)
    return not is_background.any() or bool((is_background == (np.asarray(picture) == 0)).all())


def check_same_place(image: Path, mask: Path) -> None:
    """Refuse a 2D mask that states another spacing, origin or direction than its image does."""
    if is_picture(image) or is_picture(mask):
        return
    places = []
    for header in map(_header, (image, mask)):
        turn = np.reshape(header.GetDirection(), (header.GetDimension(), -1))[:2, :2]
        places.append(np.vstack([turn * header.GetSpacing()[:2], header.GetOrigin()[:2]]))
    is_stated = [not np.array_equal(np.abs(each), np.eye(3, 2)) for each in places]
    if all(is_stated) and not np.allclose(places[0], places[1], rtol=0.01, atol=1e-3):
        raise InputError(
            f"the mask does not fit the image: {mask} states another spacing or place."
        )


def _header(path: Path) -> Any:
    import SimpleITK as sitk

    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    return reader


def _itk(path: Path, modality: str) -> tuple[np.ndarray, tuple | None]:
    import SimpleITK as sitk

    reader = _header(path)
    _check_size(path, reader.GetSize()[:2], int(np.prod(reader.GetSize()[2:])))
    stated = reader.GetMetaData("0008|0060").strip() if reader.HasMetaDataKey("0008|0060") else ""
    if stated and modality not in ("other", stated.lower()):
        raise ModalityError(f"{path} is DICOM {stated}, not {modality.upper()}.")
    (width, height), (across, down) = reader.GetSize()[:2], reader.GetSpacing()[:2]
    pixels = sitk.GetArrayFromImage(reader.Execute()).reshape(height, width, -1)
    grey = pixels[..., :3] @ _LUMA if pixels.shape[2] > 2 else pixels[..., 0]
    return grey, None if down == across == 1 else (down, across)  # 1 is ITK's default


def _check_size(path: Path, sides: tuple[int, ...], frames: int) -> None:
    if frames > 1:
        raise InputError(f"{path} has {frames} slices, but its image or mask has two dimensions.")
    if max(sides) > _MAX_SIDE:
        raise InputError(f"{path} is past the limit of {_MAX_SIDE:,} pixels a side.")
