"""Small made-up contours, XML, DICOM and sheets."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import xlwt
from pydicom import Dataset as DicomFile
from pydicom import FileMetaDataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.records import Annotation, Contour, Reading
from lidc_cad.datasets.lidc.scales import LIDC_NAMES, MALIGNANCY, SCALES
from lidc_cad.datasets.lidc.scans import scan_table
from lidc_cad.evaluation.training_set import assemble
from lidc_cad.nodules.labels import distributions
from lidc_cad.nodules.tables import nodule_tables


def box(top, left, height, width, z=0.0, inclusion=True, slice_uid=""):
    """The line around a rectangle, a point a pixel."""
    bottom, right = top + height - 1, left + width - 1
    points = [(top, x) for x in range(left, right)] + [(y, right) for y in range(top, bottom)]
    points += [(bottom, x) for x in range(right, left, -1)]
    points += [(y, left) for y in range(bottom, top - 1, -1)]
    return Contour(z, slice_uid, inclusion, np.array(points, np.int16))


def annotation(name, reader, *contours, series_uid="1.2.3", **ratings):
    return Annotation(series_uid, name, reader, dict.fromkeys(SCALES, 3) | ratings, contours)


def tables_of(*annotations, marks=()):
    """Group these, as the one scan of a patient, with pixels of 0.5 mm and slices of 2 mm."""
    readers = {annotations[0].series_uid: 4}
    scans = scan_table(readers).assign(patient_id="P", pixel_spacing=0.5, slice_spacing=2.0)
    reading = Reading(readers, list(annotations), list(marks), [], "")
    return nodule_tables(reading, scans, MALIGNANCY, {})


def dataset_of(*annotations, scans):
    """The same as a data set, without diagnoses."""
    contours = {each.id: list(each.contours) for each in annotations}
    tables = tables_of(*annotations)._asdict()
    return Dataset(
        SCALES,
        scans,
        **tables,
        contours=contours,
        slice_positions={},
    )


def training_set_on(scale, patients=60):
    """Two nodules a patient and three readers, who rate higher the larger a nodule is."""
    rng, nodule = np.random.default_rng(0), np.arange(2 * patients).repeat(3)
    size = rng.random(2 * patients)[nodule] + rng.normal(0, 0.1, len(nodule))
    votes = pd.DataFrame(
        {
            "annotation_id": [f"A{n}" for n in range(len(nodule))],
            "nodule_id": [f"N{n}" for n in nodule],
            "patient_id": [f"P{n // 2}" for n in nodule],
            "votes": True,
            scale.name: [
                scale.levels[int(each)] for each in size.clip(0, 0.99) * len(scale.levels)
            ],
        }
    )
    nodules = votes[::3].join(distributions(votes, scale), on="nodule_id")
    nodules = nodules.assign(n_readers=3, scored=True, held_out=False)
    features = pd.DataFrame({"size_area": size}, votes["annotation_id"])
    return assemble(nodules, votes, {"made up": features}, scale)


def xml(*annotations):
    sessions = "".join(
        f"<readingSession>{''.join(_nodule(a) for a in annotations if a.reader == reader)}"
        "</readingSession>\n"
        for reader in range(1, 5)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<LidcReadMessage xmlns="http://www.nih.gov">'
        f"<ResponseHeader><SeriesInstanceUid>{annotations[0].series_uid}</SeriesInstanceUid>"
        f"</ResponseHeader>\n{sessions}</LidcReadMessage>"
    )


def _nodule(annotation):
    tags = {LIDC_NAMES[rating]: value for rating, value in annotation.ratings.items()}
    ratings = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags.items())
    rois = "".join(
        f"<roi><imageZposition>{c.z}</imageZposition><imageSOP_UID>{c.slice_uid}</imageSOP_UID>"
        f"<inclusion>{str(c.inclusion).upper()}</inclusion>"
        + "".join(
            f"<edgeMap><xCoord>{x}</xCoord><yCoord>{y}</yCoord></edgeMap>" for y, x in c.points
        )
        + "</roi>\n"
        for c in annotation.contours
    )
    return (
        f"<unblindedReadNodule><noduleID>{annotation.xml_nodule_id}</noduleID>"
        f"<characteristics>{ratings}</characteristics>{rois}</unblindedReadNodule>"
    )


def dicom(path, stored, uid="1.2.3.1", z=0.0, series_uid="1.2.3", extra=(), **tags):
    image = DicomFile()
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    image.SOPClassUID, image.Modality, image.PatientID = CTImageStorage, "CT", "P1"
    image.set_pixel_data(stored, "MONOCHROME2", 16)
    image.SOPInstanceUID, image.SeriesInstanceUID = uid, series_uid
    image.ImagePositionPatient, image.ImageOrientationPatient = [0, 0, z], [1, 0, 0, 0, 1, 0]
    image.RescaleSlope, image.RescaleIntercept = 1, -1024
    image.update({**tags, **dict(extra)})
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save_as(path, enforce_file_format=True)
    return path


def sheet(folder, rows, form=",utf-8"):
    if form == ".xls":
        book = xlwt.Workbook()
        page = book.add_sheet("Sheet1")
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                page.write(number, column, value)
        book.save(folder / "sheet.xls")
        return folder / "sheet.xls"
    if form == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(folder / "sheet.xlsx")
        return folder / "sheet.xlsx"
    text = io.StringIO()
    csv.writer(text, delimiter=form[0]).writerows(rows)
    (folder / "sheet.csv").write_bytes(text.getvalue().encode(form[1:]))
    return folder / "sheet.csv"
