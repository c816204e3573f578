"""A made-up CT of a ball, and masks of it, in each format and geometry that users have."""

from typing import NamedTuple

import highdicom
import nibabel
import numpy as np
import pydicom
from pydicom.sr.codedict import codes

from tests.builders import dicom

SIDE, PIXEL = 64, 0.7
AXIAL = np.array([[0.0, 1, 0], [1, 0, 0]])  # the directions of the next row and the next column
RADIUS = 6
VOLUME = 4 / 3 * np.pi * RADIUS**3
_PERSON = dict.fromkeys(
    [
        "PatientName",
        "PatientBirthDate",
        "PatientSex",
        "AccessionNumber",
        "StudyID",
        "StudyDate",
        "StudyTime",
    ],
    "",
)


class Scan(NamedTuple):
    """The ball is centred on the patient's origin."""

    origins: np.ndarray
    directions: np.ndarray

    @property
    def distances(self):
        within = np.moveaxis(np.mgrid[:SIDE, :SIDE], 0, -1) @ (PIXEL * self.directions)
        return np.linalg.norm(self.origins[:, None, None] + within, axis=-1)

    @property
    def hu(self):
        return np.interp(self.distances, [RADIUS - 1, RADIUS + 0.6], [30, -850]).astype(np.int16)

    @property
    def ball(self):
        return self.distances <= RADIUS

    @property
    def ras_affine(self):
        matrix = np.eye(4)
        step = self.origins[1] - self.origins[0]
        matrix[:3] = np.column_stack([*PIXEL * self.directions[::-1], step, self.origins[0]])
        return np.diag([-1, -1, 1, 1]) @ matrix


def scan(heights=range(-12, 13, 2), tilt=0, oblique=False):
    """A tilted gantry turns the slices but not the table's way; an oblique scan turns both."""
    sine, cosine = np.sin(np.radians(tilt)), np.cos(np.radians(tilt))
    directions = np.array([[0, cosine, -sine], [1, 0, 0]])
    along = [0, sine, cosine] if oblique else [0, 0, 1]
    corner = -(SIDE / 2 - 0.3) * PIXEL * directions.sum(axis=0)
    return Scan((corner + np.outer(np.add(heights, 0.3), along)).round(5), directions.round(7))


def series(folder, made, **tags):
    """Write a DICOM file for each slice, and give their contents."""
    files = [
        dicom(
            folder / f"{number:02}.dcm",
            pixels + 1024,
            f"1.2.3.{number}",
            extra={
                "ImagePositionPatient": origin.tolist(),
                "ImageOrientationPatient": made.directions[::-1].ravel().tolist(),
                "PixelSpacing": [PIXEL, PIXEL],
                "SliceThickness": 2,
                "InstanceNumber": number,
                "StudyInstanceUID": "1.2",
                "FrameOfReferenceUID": "1.2.9",
                "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
                **_PERSON,
                **tags,
            },
        )
        for number, (origin, pixels) in enumerate(zip(made.origins, made.hu, strict=True), 1)
    ]
    return list(map(pydicom.dcmread, files))


def nifti(path, voxels, made, kind=nibabel.Nifti1Image):
    array = voxels.astype(np.uint8) if voxels.dtype == bool else voxels
    kind(array.T, made.ras_affine).to_filename(path)
    return path


def seg(path, voxels, slices, kind="BINARY", **options):
    segments = [
        highdicom.seg.SegmentDescription(
            n, f"nodule {n}", codes.SCT.Tissue, codes.SCT.Nodule, "MANUAL"
        )
        for n in range(1, int(np.ceil(voxels.max())) + 1)
    ]
    made_by = "maker", "model", "1", "1"
    array = voxels.astype(np.uint8) if voxels.dtype == bool else voxels
    highdicom.seg.Segmentation(
        slices, array, kind, segments, "1.4", 2, "1.4.1", 1, *made_by, **options
    ).save_as(path)
    return path


def rtstruct(path, structures, frame_of_reference="1.2.9"):
    """`structures` has a list of (n, 3) contours for each name."""

    def item(**attributes):
        (made := pydicom.Dataset()).update(attributes)
        return made

    def contour(points):
        kind = "CLOSED_PLANAR" if len(points) > 1 else "POINT"
        return item(ContourGeometricType=kind, ContourData=np.round(points, 4).ravel().tolist())

    item(
        SOPClassUID=pydicom.uid.RTStructureSetStorage,
        Modality="RTSTRUCT",
        StructureSetROISequence=[
            item(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID=frame_of_reference)
            for number, name in enumerate(structures, 1)
        ],
        ROIContourSequence=[
            item(ReferencedROINumber=number, ContourSequence=list(map(contour, contours)))
            for number, contours in enumerate(structures.values(), 1)
        ],
    ).save_as(path, implicit_vr=True)
    return path


def circles(made, radius=RADIUS):
    """Give the contours of a ball on an axial scan's slices."""
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    return [
        ring * np.sqrt(radius**2 - z**2) + (0, 0, z) for z in made.origins[:, 2] if abs(z) < radius
    ]
