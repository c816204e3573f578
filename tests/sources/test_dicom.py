import numpy as np
import pytest
import SimpleITK as sitk

from lidc_cad.errors import InputError
from lidc_cad.sources.dicom import DAMAGED_HEADER, index_files, read_hounsfield
from lidc_cad.sources.folders import files_under
from lidc_cad.sources.slices import SliceFinder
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
    whole = dicom(tmp_path / "whole.dcm", STORED).read_bytes()
    cut = tmp_path / "cut.dcm"
    for length in range(0, len(whole), 7):
        cut.write_bytes(whole[:length])
        slices, left_out = index_files([str(cut)])
        assert slices or left_out == [(str(cut), DAMAGED_HEADER)]
        with pytest.raises(InputError, match=r"cut\.dcm is truncated or damaged"):
            read_hounsfield(cut)


def test_finds_a_slice_by_uid_then_by_position(tmp_path):
    for number, z in ((1, 0.0), (2, 2.5), (3, 2.5)):
        dicom(tmp_path / f"{number}.dcm", STORED + number, uid=f"1.{number}", z=z)
    finder = SliceFinder(index_files(files_under(tmp_path))[0])
    by_uid, by_position = finder.read("1.2.3", "1.3", 2.5), finder.read("1.2.3", "", 0.0)
    assert (by_uid.hu[0, 1], by_uid.matched_by) == (3, "uid")
    assert (by_position.hu[0, 1], by_position.matched_by) == (1, "position")
    with pytest.raises(InputError, match="several lie at its position"):
        finder.read("1.2.3", "", 2.5)
    with pytest.raises(InputError, match="slice is not among"):
        finder.read("1.2.3", "1.9", 0.45)
