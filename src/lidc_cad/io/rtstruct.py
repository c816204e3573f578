"""Masks in a DICOM RTSTRUCT, as radiotherapy's planning systems draw them."""

import numpy as np
import pydicom

from lidc_cad.io.image import Identity
from lidc_cad.io.segments import Choice, ContourSegment, Masks, Segment, check_voxel_count

_CLOSED = ("CLOSED_PLANAR", "CLOSEDPLANAR_XOR")


def read_rtstruct(dataset: pydicom.Dataset, choice: Choice) -> Masks:
    """Read the chosen structures of an RTSTRUCT.

    A region's label is its ROI number.
    """
    structures = {int(roi.ROINumber): roi for roi in dataset.StructureSetROISequence}
    names = {number: str(roi.get("ROIName") or "") for number, roi in structures.items()}
    drawn = {
        int(roi.ReferencedROINumber): roi.get("ContourSequence") or []
        for roi in dataset.ROIContourSequence
    }
    segments: list[Segment] = []
    for label in filter(drawn.get, choice.among(dataset.filename, names)):
        closed = [each for each in drawn[label] if each.ContourGeometricType in _CLOSED]
        lines = [np.array(c.ContourData, float).reshape(-1, 3) for c in closed or drawn[label]]
        points = np.asarray_chkfinite(np.vstack(lines))
        check_voxel_count(dataset.filename, len(points) + sum(len(s.points) for s in segments))
        ends = np.cumsum([len(line) for line in lines[: len(closed)]])
        segments.append(ContourSegment(label, names[label], points, ends))

    first = structures[segments[0].label] if segments else pydicom.Dataset()
    frame_of_reference = str(first.get("ReferencedFrameOfReferenceUID") or "")
    series = (
        str(each.SeriesInstanceUID)
        for frame in dataset.get("ReferencedFrameOfReferenceSequence", [])
        if frame.get("FrameOfReferenceUID") == frame_of_reference
        for study in frame.get("RTReferencedStudySequence", [])
        for each in study.get("RTReferencedSeriesSequence", [])
    )
    # Contours hold for every series in their frame of reference.
    drawn_on = Identity("", frame_of_reference, str(dataset.get("PatientID") or ""))
    return Masks(segments, drawn_on, next(series, ""))
