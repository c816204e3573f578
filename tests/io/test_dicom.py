import builtins
import os
import zlib
from collections import Counter
from functools import partial

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from lidc_cad.datasets.lidc.images import ScanReader
from lidc_cad.errors import InputError
from lidc_cad.io.dicom_header import DAMAGED
from lidc_cad.io.dicom_pixels import read_hounsfield
from lidc_cad.io.folders import files_under
from lidc_cad.io.image_index import index_files
from tests.builders import dicom

STORED = np.array([[0, 1024], [1064, 2024]], np.int16)


def test_real_slices_equal_simpleitk(original_downloads):
    slices, _ = index_files(files_under(original_downloads))
    assert {entry.patient_id[-4:] for entry in slices} == {"0001", "0003", "0028", "0350"}
    for entry in slices[::5]:
        image = sitk.ReadImage(entry.path)
        expected = sitk.GetArrayFromImage(image)[0]
        np.testing.assert_array_equal(
            read_hounsfield(entry.path), np.where(expected < -1800, np.nan, expected)
        )
        assert entry.z == pytest.approx(image.GetOrigin()[2])


def test_applies_slope_and_intercept(tmp_path):
    path = dicom(tmp_path / "a", STORED, RescaleSlope=2, RescaleIntercept=-1000)
    assert read_hounsfield(path).tolist() == [[-1000, 1048], [1128, 3048]]


def test_every_truncation_is_reported_by_name(tmp_path):
    whole = dicom(tmp_path / "whole.dcm", STORED, z=-123.456).read_bytes()
    cut = tmp_path / "cut.dcm"
    for length in range(len(whole)):
        cut.write_bytes(whole[:length])
        slices, left_out = index_files([str(cut)])
        assert [entry.z for entry in slices] == [-123.456] or left_out == [(str(cut), DAMAGED)]
        with pytest.raises(InputError, match=r"cut\.dcm is truncated or damaged"):
            read_hounsfield(cut)


def test_finds_a_slice_by_uid_then_by_position(tmp_path):
    for number, z in ((1, 0.0), (2, 2.5), (3, 2.5)):
        dicom(tmp_path / f"{number}.dcm", STORED + number, uid=f"1.{number}", z=z)
    read = partial(ScanReader().read, index_files(files_under(tmp_path))[0])
    by_uid, by_position = read("1.3", 2.5), read("", 0.0)
    assert (by_uid.hu[0, 1], by_uid.matched_by) == (3, "uid")
    assert (by_position.hu[0, 1], by_position.matched_by) == (1, "position")
    with pytest.raises(InputError, match="several lie at its position"):
        read("", 2.5)
    with pytest.raises(InputError, match="slice is not among"):
        read("1.9", 0.45)


def test_real_headers_equal_pydicoms(original_downloads):
    slices, left_out = index_files(files_under(original_downloads))
    for entry in slices:
        image = pydicom.dcmread(entry.path, stop_before_pixels=True)
        uids = image.SeriesInstanceUID, image.SOPInstanceUID
        assert entry[1:5] == (image.PatientID, *uids, image.ImagePositionPatient[2])
    assert {pydicom.dcmread(path).Modality for path, _ in left_out} == {"SEG", "SR"}


def test_indexing_opens_each_file_once(original_downloads, monkeypatch):
    opened = Counter()
    paths = [path for path in files_under(original_downloads) if path.endswith(".dcm")]

    def counting(real):
        return lambda path, *rest, **more: opened.update([path]) or real(path, *rest, **more)

    for module in (builtins, os):
        monkeypatch.setattr(module, "open", counting(module.open))
    index_files(paths)
    assert opened == Counter(paths)


@pytest.mark.parametrize(
    ("stored", "tags", "is_padding"),
    [
        (np.int16(-2000), {}, True),
        (np.int16(-476), {0x00280120: ("SS", -476)}, True),
        (np.int16(-476), {0x00280120: ("US", 65060)}, True),
        (np.uint16(63536), {0x00280120: ("US", 63536)}, True),
        (np.int16(-300), {0x00280120: ("SS", -400), 0x00280121: ("SS", -200)}, True),
        (np.uint16(0), {0x00280120: ("US", 0)}, False),  # -1024 HU is also the air in the lungs
    ],
)
def test_padding(tmp_path, stored, tags, is_padding):
    elements = {tag: pydicom.DataElement(tag, *value) for tag, value in tags.items()}
    path = dicom(tmp_path / "a", np.array([[stored, 1024]], stored.dtype), extra=elements)
    assert np.isnan(read_hounsfield(path)).tolist() == [[is_padding, False]]


@pytest.mark.parametrize("tags", [{"Rows": 60000, "Columns": 60000}, {"NumberOfFrames": 10**6}])
def test_oversized_dimensions_are_refused(tmp_path, tags):
    with pytest.raises(InputError, match="limit of one frame of 4096"):
        read_hounsfield(dicom(tmp_path / "a", STORED, **tags))


def test_headers_equal_pydicoms(original_downloads):
    paths = [path for path in files_under(original_downloads) if path.endswith(".dcm")]
    headers = {path: pydicom.dcmread(path, stop_before_pixels=True) for path in paths}
    assert index_files(paths)[0] == [
        (
            path,
            h.PatientID,
            h.SeriesInstanceUID,
            h.SOPInstanceUID,
            h.ImagePositionPatient[2],
            "dicom",
        )
        for path, h in headers.items()
        if h.Modality == "CT"
    ]


@pytest.mark.parametrize("is_delimited", [False, True])
@pytest.mark.parametrize(
    "syntax", ["1.2.840.10008.1.2", "1.2.840.10008.1.2.1", "1.2.840.10008.1.2.2"]
)
def test_sequences_and_long_private_values_are_stepped_over(tmp_path, syntax, is_delimited):
    image, inner = pydicom.dcmread(dicom(tmp_path / "a", STORED, z=-7.5)), pydicom.Dataset()
    inner.SeriesInstanceUID, inner.PatientID, inner.Rows = "9.9", "other", 3
    inner.is_undefined_length_sequence_item = is_delimited
    image.OtherPatientIDsSequence = [inner, inner]
    image["OtherPatientIDsSequence"].is_undefined_length = is_delimited
    image.private_block(0x0019, "maker", create=True).add_new(1, "OB", b"OB" * 50_000)
    image.file_meta.TransferSyntaxUID = uid = pydicom.uid.UID(syntax)
    encoding = {"implicit_vr": uid.is_implicit_VR, "little_endian": uid.is_little_endian}
    pydicom.dcmwrite(tmp_path / "b", image, force_encoding=True, **encoding)
    assert index_files([str(tmp_path / "b")])[0][0][1:5] == ("P1", "1.2.3", "1.2.3.1", -7.5)


def test_a_header_deflated_again_and_again_is_damaged(tmp_path):
    syntax = b"1.2.840.10008.1.2.1.99"
    meta, content = b"\2\0\x10\0UI" + bytes([len(syntax), 0]) + syntax, bytes(20)
    for _ in range(1100):
        content = meta + zlib.compress(content, 1, -zlib.MAX_WBITS)
    (tmp_path / "a").write_bytes(content)
    assert index_files([str(tmp_path / "a")]) == ([], [(str(tmp_path / "a"), DAMAGED)])
