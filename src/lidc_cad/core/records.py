"""The small records that readers of annotations and images return."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

# Eight times the side of a LIDC slice; bounds the memory that one outline or image can claim.
MAX_IMAGE_SIDE = 4096

# In HU. No tissue but aerated lung is darker than the second.
AIR, LUNG_BELOW = -1000.0, -500

# Scanners fill the corners outside their field with -2000 HU or less; noise in LIDC stays above.
PADDING_BELOW = -1800

# In mm. Covers positions rounded to one decimal; LIDC's closest slices are 0.45 apart.
POSITION_TOLERANCE = 0.06

# The kinds of `Slice`. A prone volume lies half a turn from the pixels that readers drew on.
DICOM, VOLUME, PRONE_VOLUME = "dicom", "volume", "prone volume"

# What a reader made of a nodule: one of 3 mm or more, a smaller one, something else, or nothing.
OUTLINED, SMALL, NON_NODULE, UNMARKED = VERDICTS = ("outlined", "small", "non_nodule", "unmarked")


class Contour(NamedTuple):
    """One closed line on one slice. `points` is an (n, 2) array of rows and columns."""

    z: float
    slice_uid: str  # empty when the source has none
    inclusion: bool  # False for a hole
    points: np.ndarray


@dataclass(frozen=True, eq=False)
class Annotation:
    """One reader's outline and ratings of one nodule."""

    series_uid: str
    xml_nodule_id: str
    reader: int  # position of the reading session, meaningful within one scan only
    ratings: dict[str, int]
    contours: tuple[Contour, ...]

    @cached_property
    def id(self) -> str:
        return annotation_id(self.series_uid, self.xml_nodule_id)


class Mark(NamedTuple):
    """A point at which a reader saw something, and gave no ratings."""

    series_uid: str
    reader: int
    verdict: str  # SMALL, NON_NODULE, or OUTLINED for the middle of an outline left unrated
    z: float
    row: int
    column: int


class Slice(NamedTuple):
    """Where one CT slice is stored. A volume has one entry for all its slices."""

    path: str
    patient_id: str
    series_uid: str
    slice_uid: str
    z: float
    kind: str = DICOM


class Geometry(NamedTuple):
    """A scan's spacing in millimetres, which is NaN if unknown."""

    pixel_spacing: float
    slice_spacing: float
    positions: np.ndarray  # of all its slices, lowest first; empty if unknown


class Exclusion(NamedTuple):
    """Something left out, by id or path, and why."""

    item: str
    reason: str


class Reading(NamedTuple):
    """All that a source of annotations holds."""

    readers: dict[str, int]  # how many read each series, including those without nodules
    annotations: list[Annotation]
    marks: list[Mark]
    exclusions: list[Exclusion]
    checksum: str


def annotation_id(series_uid: str, xml_nodule_id: str) -> str:
    """Derive an id that is the same in every run and from every source."""
    return "A-" + hashlib.sha256(f"{series_uid}/{xml_nodule_id}".encode()).hexdigest()[:12]


def median_step(positions: np.ndarray) -> float:
    """Return the usual distance between slices, without the noise in the positions' last digits."""
    return round(float(np.median(np.diff(np.sort(positions)))), 3)
