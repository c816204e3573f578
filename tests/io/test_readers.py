"""The readers of images and masks, against real files and other programs."""

import tarfile

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from lidc_cad.io.images import read_image
from lidc_cad.io.masks import read_masks
from lidc_cad.io.volume_files import read_volume
from tests import scans


def unpacked(archive, folder):
    with tarfile.open(archive) as file:
        file.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize(
    ("name", "modality", "count"), [("ibsi-ct-phantom", "CT", 1), ("sarcoma-mri", "MR", 2)]
)
def test_dicom_with_rtstruct_equals_its_published_nifti(shared, tmp_path, name, modality, count):
    folders = [
        p.parent for p in unpacked(shared / f"datasets/{name}.tar.xz", tmp_path).rglob("dicom")
    ]
    assert len(folders) == count
    for folder in folders:
        drawn, filled = (
            read_masks(next(folder.glob(f"{kind}/mask/*"))) for kind in ("dicom", "nifti")
        )
        series = read_image(folder / "dicom/image", drawn.series_uid, modality)
        volume = read_image(next(folder.glob("nifti/image/*")), modality=modality)
        drawn.check_drawn_on(series)
        ours, theirs = drawn.segments[0].voxels(series), filled.segments[0].voxels(volume)
        np.testing.assert_array_equal(np.unique(ours, axis=0), np.unique(theirs, axis=0))
        for index in range(0, len(series.origins), 7):
            np.testing.assert_array_equal(series.read(index), volume.read(index))
            np.testing.assert_allclose(series.affine(index), volume.affine(index), atol=1e-3)


def test_a_real_tilted_scan_has_its_own_gaps(shared, tmp_path):
    image = read_image(unpacked(shared / "cases/images/ge-tilted-uneven.tar.xz", tmp_path))
    along_the_table = [4.22] * 13 + [1.14] + [7.38] * 13
    np.testing.assert_allclose(
        np.diff(image.heights), np.multiply(along_the_table, 0.9483237), atol=1e-4
    )
    assert image.missing_after == ()


@pytest.mark.parametrize("ending", ["nii", "nii.gz", "nrrd", "mha"])
@pytest.mark.parametrize("seed", range(6))
def test_any_turned_volume_lies_where_simpleitk_has_it(tmp_path, ending, seed):
    rng = np.random.default_rng(seed)
    theirs = sitk.GetImageFromArray(rng.integers(-1000, 100, (4, 5, 6)).astype(np.int16))
    theirs.SetDirection(np.linalg.qr(rng.normal(size=(3, 3)))[0].ravel())
    theirs.SetSpacing(rng.uniform(0.5, 3, 3))
    theirs.SetOrigin(rng.normal(0, 100, 3))
    sitk.WriteImage(theirs, tmp_path / f"a.{ending}")
    ours = read_image(tmp_path / f"a.{ending}")
    for index in np.ndindex(theirs.GetSize()):
        (located,) = ours.locate(np.array([theirs.TransformIndexToPhysicalPoint(index)]))
        level, row, column = voxel = located.round().astype(int)
        assert located == pytest.approx(voxel, abs=1e-3)
        assert ours.read(level)[row, column] == theirs[index]


def test_nifti_in_metres_is_read_in_millimetres(tmp_path):
    image = nibabel.Nifti1Image(np.zeros((2, 3, 4, 1), np.uint8), np.diag([1e-3, 2e-3, 3e-3, 1]))
    image.header.set_xyzt_units("meter")
    image.to_filename(tmp_path / "a.nii")
    assert np.abs(read_volume(tmp_path / "a.nii").affine[:3, :3]).sum(axis=0) == pytest.approx(
        [3, 2, 1]
    )


@pytest.mark.parametrize("syntax", [pydicom.uid.RLELossless, pydicom.uid.JPEGLSLossless])
@pytest.mark.parametrize("shown_as", ["MONOCHROME1", "MONOCHROME2"])
def test_compression_changes_no_value(tmp_path, syntax, shown_as):
    made = scans.scan()
    for each in scans.series(tmp_path, made, PhotometricInterpretation=shown_as):
        each.compress(syntax, generate_instance_uid=False)
        each.save_as(each.filename)
    np.testing.assert_array_equal(read_image(tmp_path).read(6), made.hu[6])


def test_a_contour_within_another_is_a_hole(tmp_path):
    made = scans.scan()
    scans.series(tmp_path / "ct", made)
    path = scans.rtstruct(tmp_path / "a", {"shell": scans.circles(made) + scans.circles(made, 3)})
    voxels = read_masks(path).segments[0].voxels(read_image(tmp_path / "ct"))
    np.testing.assert_array_equal(voxels, np.argwhere(made.ball & (made.distances > 3)))
