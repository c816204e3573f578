"""What a mask file marks, as voxels or as contours, and which of a scan's voxels that is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lidc_cad.core.records import POSITION_TOLERANCE
from lidc_cad.errors import InputError
from lidc_cad.io.image import Identity, Image

# Far above any scan's nodules; LIDC's largest has 80,000 voxels.
MAX_LABELS = 200
MAX_MASK_VOXELS = 5_000_000

_OFF_GRID = 0.1  # of a voxel


@dataclass(frozen=True, eq=False)
class Segment:
    """One region of a mask file. `name` is empty where the file gives none."""

    label: int
    name: str
    points: np.ndarray  # (n, 3) in the patient: the centres of its voxels, or its contours' corners

    def __str__(self) -> str:
        return f"label {self.label}" + f" ({self.name})" * bool(self.name)

    def voxels(self, image: Image) -> np.ndarray:
        """Return the (n, 3) slices, rows and columns that it covers, or refuse the image."""
        self._check_whole(image)
        return self._covered(image, image.locate(self.points))

    def _covered(self, image: Image, located: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _check_whole(self, image: Image) -> None:
        own, heights = self.points @ image.normal, image.heights
        lowest, highest = own.min() + POSITION_TOLERANCE, own.max() - POSITION_TOLERANCE
        for index in image.missing_after:
            if lowest < heights[index + 1] and highest > heights[index]:
                low, high = image.origins[index : index + 2, 2]
                raise InputError(
                    f"{self} needs a slice that is missing or unreadable, at z = "
                    f"{(low + high) / 2:g} mm, between those at {low:g} and {high:g}. "
                    "Copy or download the series again."
                )

    def _misfit(self, how: str) -> InputError:
        return InputError(
            f"the mask does not fit the image: {self} {how}. Check that it was drawn on this scan."
        )


@dataclass(frozen=True, eq=False)
class VoxelSegment(Segment):
    """A region of a volume or a DICOM SEG. Its voxels must be the image's own."""

    voxel_size: np.ndarray  # a SEG gives only the two sides within its slices

    def _covered(self, image: Image, located: np.ndarray) -> np.ndarray:
        voxels = np.rint(located).astype(int)
        stacked = image.origins[-1] - image.origins[0]  # leans away from the normal under a tilt
        slant = np.linalg.norm(stacked) / (stacked @ image.normal) if stacked.any() else 1
        slice_step = slant * np.median(image.widths.take(voxels[:, 0], mode="clip"))
        found = np.sort(self.voxel_size)
        expected = np.sort([*image.pixel_spacing, slice_step][: len(found)])
        if not np.allclose(found, expected, rtol=0.01, atol=POSITION_TOLERANCE):
            sizes = (" x ".join(f"{side:.3g}" for side in each) for each in (found, expected))
            raise self._misfit("has other voxels: its voxels are {} mm, not {}".format(*sizes))
        is_inside = (voxels >= 0).all() and (voxels < (len(image.origins), *image.shape)).all()
        if not is_inside or np.abs(located - voxels).max() > _OFF_GRID:
            raise self._misfit("lies outside it or between its voxels")
        return voxels


@dataclass(frozen=True, eq=False)
class ContourSegment(Segment):
    """A structure of an RTSTRUCT. It covers the pixels whose centres its contours enclose."""

    ends: np.ndarray  # where each contour's corners end among `points`

    def _covered(self, image: Image, located: np.ndarray) -> np.ndarray:
        from skimage.draw import polygon

        if not len(self.ends):
            raise InputError(f"{self} is a point or an open line, not an outline.")
        size = np.array([len(image.origins), *image.shape])
        if (located < -1).any() or (located > size).any():
            raise InputError(f"{self._misfit('lies outside it')} Or pick others with --label.")
        filled = {}  # by its pixels, so that a contour given twice counts once
        for contour in np.split(located, self.ends[:-1]):
            index = round(contour[:, 0].mean())
            if np.abs(contour[:, 0] - index).max() > _OFF_GRID:
                raise self._misfit("has a contour that lies on none of its slices")
            rows, columns = polygon(contour[:, 1], contour[:, 2], image.shape)
            pixels = np.ravel_multi_index((np.full(len(rows), index), rows, columns), size)
            filled[pixels.tobytes()] = pixels
        flat, counts = np.unique(np.concatenate(list(filled.values())), return_counts=True)
        if not (is_inside := counts % 2 == 1).any():  # a contour within another is a hole
            raise InputError(f"{self} encloses no pixel, so it is not an outline.")
        return np.transpose(np.unravel_index(flat[is_inside], size))


class Masks(NamedTuple):
    """The regions of one mask file, and what it says of the scan that they were drawn on."""

    segments: list[Segment]
    drawn_on: Identity = Identity()  # what the image must be
    series_uid: str = ""  # the series to take, if a folder has several
    qform_shift: np.ndarray = np.eye(4)  # see `volume_files.VolumeFile`

    def check_drawn_on(self, image: Image) -> None:
        """Refuse an image that the headers say is another, or that gives a mask two places."""
        both = dict(
            zip(Identity._fields, zip(self.drawn_on, image.identity, strict=True), strict=True)
        )
        known = {key: pair for key, pair in both.items() if all(pair)}
        if len(known) > 1:  # UIDs outrank a patient's id, which anonymising changes
            known.pop("patient_id", None)
        for key, (theirs, ours) in known.items():
            if theirs.casefold() != ours.casefold():
                raise InputError(
                    f"the mask was drawn on {key.replace('_', ' ')} {theirs}, but the image has "
                    f"{ours}. Give the scan that it was drawn on."
                )
        doubt = self.qform_shift - image.qform_shift
        for segment in self.segments:
            moved = segment.points @ doubt[:3, :3].T + doubt[:3, 3]
            if np.abs(moved).max() > image.pixel_spacing.min() / 2:
                sides = {"mask": self.qform_shift, "image": image.qform_shift}
                stale = max(sides, key=lambda side: np.abs(sides[side] - np.eye(4)).max())
                raise InputError(
                    f"the {stale}'s NIfTI header gives two positions: its sform and qform put "
                    f"{segment} {np.linalg.norm(moved, axis=1).max():.3g} mm apart. Keep the right "
                    "one, as with NiBabel's `set_qform(None)` or `set_sform(None)`."
                )


def check_voxel_count(path: object, voxels: int) -> None:
    if voxels > MAX_MASK_VOXELS:
        raise InputError(
            f"{path} marks more than the limit of {MAX_MASK_VOXELS:,} voxels. It must be a mask "
            "of nodules, given after the image. Of several regions, pick some by their label."
        )


class Choice(NamedTuple):
    """The regions to read, by number or name. With none, all are read."""

    labels: tuple[str, ...] = ()

    def among(self, path: object, names: dict[int, str]) -> list[int]:
        """Return the chosen labels. `names` has all of the file's."""
        if len(names) > MAX_LABELS and not self.labels:
            raise InputError(f"{path} has more than the limit of {MAX_LABELS} labels.")
        chosen: set[int] = set()
        for wanted in self.labels:
            text = wanted.strip().casefold()
            found = [label for label in names if text == str(label)]
            found = found or [label for label, name in names.items() if text == name.casefold()]
            if not found:
                held = (f"{label} {name}".strip() for label, name in list(names.items())[:30])
                raise InputError(f"{path} has no label {wanted!r}. It has: {', '.join(held)}.")
            chosen.update(found)
        return sorted(chosen or names)
