"""A scan's pixels, and where each of them lies in the patient."""

import math
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

AXIAL = np.array([[0.0, 1, 0], [1, 0, 0]])  # the steps of a supine scan with pixels of 1 mm


class Identity(NamedTuple):
    """What a DICOM file says of the scan that it belongs to. Unknown values are empty."""

    series_uid: str = ""
    frame_of_reference: str = ""
    patient_id: str = ""

    @classmethod
    def of(cls, dataset: Any, series_uid: str) -> "Identity":
        stated = (str(dataset.get(key) or "") for key in ("FrameOfReferenceUID", "PatientID"))
        return cls(str(series_uid), *stated)


class Image(NamedTuple):
    """A stack of parallel slices, lowest first.

    Every slice has its own position, so gaps may be uneven, and the stack may lean, as it does
    under a tilted gantry.
    """

    origins: np.ndarray  # (slices, 3): the centre of each slice's first pixel
    steps: np.ndarray  # (2, 3): to the next row, and to the next column
    shape: tuple[int, int]  # rows and columns
    read: Callable[[int], np.ndarray]  # decodes one slice; CT is in HU, with padding as NaN
    identity: Identity = Identity()
    missing_after: tuple[int, ...] = ()  # the slices whose neighbour above is not in the series
    qform_shift: np.ndarray = np.eye(4)  # see `volume_files.VolumeFile`
    thickness: float | None = None  # of every slice, if they are known to be evenly spaced
    modality: str = "ct"
    dimensions: int = 3  # 2 for an image that is no slice of a volume
    is_in_mm: bool = True  # False if the pixels' size is unknown, and so taken as 1
    stored_grid: tuple[tuple[int, ...], np.ndarray] | None = (
        None  # a volume file's shape and affine
    )
    acquisition: Mapping[str, Any] = MappingProxyType({})  # what DICOM says of how it was taken

    @classmethod
    def flat(cls, pixels: np.ndarray) -> "Image":
        """Wrap one slice whose place does not matter. Lengths are then in pixels."""
        return cls(np.zeros((1, 3)), AXIAL, pixels.shape, lambda _: pixels, thickness=1)

    @property
    def normal(self) -> np.ndarray:
        return normal_of(self.steps)

    @property
    def heights(self) -> np.ndarray:
        """Each slice's position along the normal."""
        return self.origins @ self.normal

    @property
    def widths(self) -> np.ndarray:
        """The thickness that each slice stands for: half the way to its neighbour on either side.

        Where a neighbour is missing, the other counts twice.
        """
        if self.thickness:
            return np.full(len(self.origins), self.thickness)
        gaps = np.diff(self.heights)
        gaps[list(self.missing_after)] = np.nan
        sides = np.ma.masked_invalid([[np.nan, *gaps], [*gaps, np.nan]])
        return sides.mean(axis=0).filled(np.nanmedian(gaps))

    @property
    def pixel_spacing(self) -> np.ndarray:
        """The distance between rows, and between columns."""
        return np.linalg.norm(self.steps, axis=1)

    def padded(self, slices: int) -> "Image":
        """Add this many slices without pixels below the first, and above the last."""
        if not slices:
            return self
        count, steps = len(self.origins), np.arange(1, slices + 1)[:, None] * self.normal
        below, above = (
            self.origins[0] - self.widths[0] * steps,
            self.origins[-1] + self.widths[-1] * steps,
        )
        return self._replace(
            origins=np.vstack([below[::-1], self.origins, above]),
            read=lambda at: (
                self.read(at - slices) if 0 <= at - slices < count else np.empty((0, 0))
            ),
            missing_after=tuple(index + slices for index in self.missing_after),
        )

    def affine(self, index: int) -> np.ndarray:
        """Return the 4 x 4 matrix from (slices past this one, row, column, 1) to the patient."""
        matrix = np.eye(4)
        matrix[:3] = np.column_stack(
            [self.normal * self.widths[index], *self.steps, self.origins[index]]
        )
        return matrix

    def locate(self, points: np.ndarray) -> np.ndarray:
        """Return the slice, row and column of (n, 3) points: whole numbers at a voxel's centre."""
        heights = self.heights
        nearest = ((heights[1:] + heights[:-1]) / 2).searchsorted(points @ self.normal)
        inverse = np.linalg.inv(np.vstack([self.normal, self.steps]))
        located = points @ inverse - (self.origins @ inverse).take(nearest, axis=0)
        # However far from its nearest slice a point is, it must not pass for one on the next.
        located[:, 0] = nearest + (located[:, 0] / self.widths[nearest]).clip(-0.5, 0.5)
        return located


def normal_of(steps: np.ndarray) -> np.ndarray:
    """Return the unit vector across slices with these steps; for axial ones, towards the head."""
    (a, b, c), (d, e, f) = steps.tolist()
    normal = [b * f - c * e, c * d - a * f, a * e - b * d]  # np.cross takes longer than a crop
    return np.divide(normal, math.copysign(math.hypot(*normal), max(normal, key=abs)))
