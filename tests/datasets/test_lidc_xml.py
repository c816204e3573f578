import shutil
from collections import Counter

import numpy as np
import pytest

from lidc_cad.datasets.lidc.lidc_xml import read_xml
from lidc_cad.errors import InputError
from tests.builders import annotation, box, xml

FIRST = annotation("a", 1, box(10, 20, 5, 7, z=-1.5, slice_uid="9.1"), malignancy=5)
SECOND = annotation("b", 3, box(10, 20, 9, 9), box(13, 23, 3, 3, inclusion=False))


def described(reading):
    return {
        a.id: (
            *(a.series_uid, a.xml_nodule_id, a.reader, a.ratings),
            [(c.z, c.inclusion, c.points.tolist()) for c in a.contours],
        )
        for a in reading.annotations
    }


def test_xml_and_pylidc_hold_the_same_annotations(xml_reading, pylidc_reading):
    assert len(xml_reading.annotations) == 6859
    assert described(xml_reading) == described(pylidc_reading)
    assert xml_reading.readers == pylidc_reading.readers


def test_all_that_the_real_xml_leaves_out_is_listed(xml_reading):
    assert Counter(reason for _, reason in xml_reading.exclusions) == {
        "XML file that is not a CT reading": 283,
        "XML file repeated or corrected by another for the same scan": 18,
        "contour of one point": 64,
        "outline without all nine ratings": 2,
    }


@pytest.mark.parametrize("form", ["folder", "file", "zip", "gztar"])
def test_reads_what_was_written(tmp_path, form):
    folder = tmp_path / "xml"
    folder.mkdir()
    (folder / "scan.XML").write_text(xml(FIRST, SECOND))
    (folder / "._scan.xml").write_bytes(b"\0\5")
    source = {"folder": folder, "file": folder / "scan.XML"}.get(form)
    first, second = read_xml(
        source or shutil.make_archive(tmp_path / "a", form, folder)
    ).annotations
    assert (first.reader, second.reader, first.ratings["malignancy"]) == (1, 3, 5)
    assert first.contours[0][:3] == (-1.5, "9.1", True)
    np.testing.assert_array_equal(first.contours[0].points, FIRST.contours[0].points)
    assert [contour.inclusion for contour in second.contours] == [True, False]


def test_differing_files_for_a_scan_need_a_correction(tmp_path):
    (tmp_path / "1.xml").write_text(xml(FIRST, SECOND))
    (tmp_path / "2.xml").write_text(xml(FIRST))
    with pytest.raises(InputError, match=r"1\.xml and .*2\.xml give different marks"):
        read_xml(tmp_path)
    (tmp_path / "2.xml").rename(tmp_path / "2-Correction.xml")
    assert [a.xml_nodule_id for a in read_xml(tmp_path).annotations] == ["a"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</LidcReadMessage>", "", "truncated"),
        ("<xCoord>20<", "<xCoord>twenty<", "twenty"),
        ("<xCoord>20<", "<xCoord>99999<", "outside 0 to 4095"),
        ("<xCoord>20</xCoord>", "", "lacks its xCoord"),
        (">-1.5<", ">nan<", "imageZposition"),
        (">TRUE<", ">maybe<", "inclusion"),
        (">1.2.3<", "><", "SeriesInstanceUid is missing"),
        (">b<", ">a<", "share the noduleID"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, old, new, message):
    (tmp_path / "bad.xml").write_text(xml(FIRST, SECOND).replace(old, new))
    with pytest.raises(InputError, match=rf"bad\.xml.*{message}"):
        read_xml(tmp_path)


def test_a_folder_without_xml_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no LIDC XML"):
        read_xml(tmp_path)
