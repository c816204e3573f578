"""`lidc-cad predict` on a made-up ball, whose true size is known, in every format and geometry."""

import highdicom
import nibabel
import numpy as np
import pandas as pd
import pydicom
import pytest
import SimpleITK as sitk
from scipy import ndimage

from lidc_cad.cli import main
from lidc_cad.nodules.crop import crop_contours
from lidc_cad.prediction.outline_check import outline_fault
from tests import scans

PLAIN = scans.scan()


def predict(image, mask, *options):
    out = mask.with_name("out.csv")
    main(["predict", *map(str, [image, mask, "--out", out, *options])])
    return pd.read_csv(out, keep_default_na=False)


@pytest.fixture
def slices(tmp_path):
    return scans.series(tmp_path / "ct", PLAIN)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    scans.series(folder / "ct", PLAIN)
    rows = predict(folder / "ct", scans.nifti(folder / "mask.nii", PLAIN.ball, PLAIN))
    assert rows.loc[0, "size3d_voxel_volume"] == pytest.approx(PLAIN.ball.sum() * 2 * 0.7**2)
    return rows


def assert_same(rows, expected):
    numbers = expected.select_dtypes("number").columns
    np.testing.assert_allclose(rows[numbers], expected[numbers], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    "made",
    [
        scans.scan([-12, -10, -8, *range(-7, 8), 9, 11]),
        scans.scan([-12, -9, -6, -3, *range(0, 9)]),
        scans.scan(tilt=20),
        scans.scan(tilt=-28),
        scans.scan(tilt=40, oblique=True),
    ],
)
def test_a_ball_has_its_true_size_in_any_geometry(tmp_path, made):
    mask = scans.seg(tmp_path / "a.dcm", made.ball, scans.series(tmp_path / "ct", made))
    row = predict(tmp_path / "ct", mask).iloc[0]
    assert row["size3d_voxel_volume"] == pytest.approx(scans.VOLUME, rel=0.03)
    assert row["shape3d_flatness"] > 0.87


@pytest.mark.parametrize("oblique", [False, True])
def test_a_turned_or_leaning_nifti_equals_its_dicom(tmp_path, oblique):
    made = scans.scan(tilt=20, oblique=oblique)
    mask = scans.nifti(tmp_path / "mask.nii.gz", made.ball, made)
    scans.series(tmp_path / "ct", made)
    rows = predict(scans.nifti(tmp_path / "ct.nii.gz", made.hu, made), mask)
    assert rows.loc[0, "mm_slice_spacing"] == pytest.approx(2 if oblique else 1.8794, abs=1e-4)
    assert_same(rows, predict(tmp_path / "ct", mask))


@pytest.mark.parametrize("lost", [[6], [4], [5, 6], [5, 7]])
def test_a_slice_missing_in_the_nodule_is_named(tmp_path, slices, lost):
    for index in lost:
        (tmp_path / f"ct/{index + 1:02}.dcm").unlink()
    kept = np.delete(np.arange(len(slices)), lost)
    for mask in (
        scans.nifti(tmp_path / "a.nii", PLAIN.ball, PLAIN),
        scans.seg(tmp_path / "a.dcm", PLAIN.ball[kept], [slices[at] for at in kept]),
    ):
        with pytest.raises(SystemExit, match=r"missing or unreadable, at z = -?\d"):
            predict(tmp_path / "ct", mask)


@pytest.mark.parametrize("lost", [[12], [3], [2, 3, 10, 11]])
def test_slices_missing_beside_it_change_nothing(tmp_path, slices, expected, lost):
    for number in lost:
        (tmp_path / f"ct/{number:02}.dcm").unlink()
    mask = scans.nifti(tmp_path / "a.nii", PLAIN.ball, PLAIN)
    assert_same(predict(tmp_path / "ct", mask), expected)


def background_of_five(path, slices):
    stored = pydicom.dcmread(scans.seg(path, PLAIN.ball, slices, "LABELMAP"))
    stored.PixelData = np.where(stored.pixel_array, 1, 5).astype(np.uint8).tobytes()
    stored.PixelPaddingValue = stored.SegmentSequence[0].SegmentNumber = 5
    stored.save_as(path)
    return path


MASKS = {
    "binary SEG": lambda path, slices: scans.seg(path, PLAIN.ball, slices),
    "fractional SEG": lambda path, slices: scans.seg(
        path, np.where(PLAIN.ball, 0.6, 0.3 * (PLAIN.distances < 9)), slices, "FRACTIONAL"
    ),
    "compressed SEG": lambda path, slices: scans.seg(
        path, PLAIN.ball, slices, "LABELMAP", transfer_syntax_uid=pydicom.uid.JPEGLSLossless
    ),
    "label map with a background of 5": background_of_five,
    "RTSTRUCT": lambda path, _: scans.rtstruct(path, {"GTV": scans.circles(PLAIN), "unused": []}),
    "RTSTRUCT with each contour twice": lambda path, _: scans.rtstruct(
        path, {"GTV": scans.circles(PLAIN) * 2}
    ),
    "NIfTI-2": lambda path, _: scans.nifti(
        path.with_suffix(".nii"), PLAIN.ball, PLAIN, nibabel.Nifti2Image
    ),
    "scaled by 255": lambda path, _: scans.nifti(path.with_suffix(".nii"), PLAIN.ball / 255, PLAIN),
    "NaN around": lambda path, _: scans.nifti(
        path.with_suffix(".nii"), np.where(PLAIN.ball, 1, np.nan), PLAIN
    ),
}


@pytest.mark.parametrize("kind", MASKS)
def test_every_format_of_mask_gives_the_same(tmp_path, slices, expected, kind):
    assert_same(predict(tmp_path / "ct", MASKS[kind](tmp_path / "mask.dcm", slices)), expected)


@pytest.mark.parametrize("is_compressed", [False, True])
def test_multiframe_ct_gives_the_same(tmp_path, slices, expected, is_compressed):
    highdicom.legacy.LegacyConvertedEnhancedCTImage(slices, "1.5", 2, "1.5.1", 1).save_as(
        tmp_path / "all.dcm"
    )
    if is_compressed:
        (stored := pydicom.dcmread(tmp_path / "all.dcm")).compress(pydicom.uid.RLELossless)
        stored.save_as(tmp_path / "all.dcm")
    mask = scans.nifti(tmp_path / "a.nii", PLAIN.ball, PLAIN)
    assert_same(predict(tmp_path / "all.dcm", mask), expected)


def test_slicers_layers_are_read_and_picked_by_name(tmp_path, slices, expected):
    layers = sitk.GetImageFromArray(
        np.stack([PLAIN.ball, PLAIN.distances < 4], -1).astype(np.uint8)
    )
    layers.SetSpacing((0.7, 0.7, 2))
    layers.SetOrigin(PLAIN.origins[0])
    for layer, name in enumerate(["whole", "=core"]):
        for key, value in {"Name": name, "Layer": str(layer), "LabelValue": "1"}.items():
            layers.SetMetaData(f"Segment{layer}_{key}", value)
    sitk.WriteImage(layers, path := tmp_path / "a.seg.nrrd")
    assert predict(tmp_path / "ct", path)[["label", "name"]].to_numpy().tolist() == [
        [1, "whole"],
        [2, "'=core"],
    ]
    assert_same(predict(tmp_path / "ct", path, "--label", "Whole"), expected)
    with pytest.raises(SystemExit, match=r"no label 'lung'\. It has: 1 whole, 2 =core"):
        predict(tmp_path / "ct", path, "--label", "lung")


def test_a_stale_qform_stops_the_command_unless_the_image_shares_it(tmp_path, expected):
    def stale(name, voxels):
        image = nibabel.Nifti1Image(voxels.T.astype(np.int16), PLAIN.ras_affine)
        image.set_qform(PLAIN.ras_affine + np.eye(4, k=3) * 3.5, "scanner", update_affine=False)
        image.to_filename(tmp_path / name)
        return tmp_path / name

    ct, mask = stale("ct.nii", PLAIN.hu), stale("mask.nii", PLAIN.ball)
    assert_same(predict(ct, mask), expected)
    for side, pair in {
        "mask": (scans.nifti(tmp_path / "sound.nii", PLAIN.hu, PLAIN), mask),
        "image": (ct, scans.nifti(tmp_path / "sound_mask.nii", PLAIN.ball, PLAIN)),
    }.items():
        with pytest.raises(SystemExit, match=f"the {side}'s NIfTI header gives two positions"):
            predict(*pair)


@pytest.mark.parametrize(
    ("structures", "frame", "message"),
    [
        ({"GTV": scans.circles(PLAIN)}, "1.7", "drawn on frame of reference 1.7"),
        (
            {"GTV": [each + np.array([0, 0, 1]) for each in scans.circles(PLAIN)]},
            "1.2.9",
            "none of its slices",
        ),
        ({"GTV": scans.circles(PLAIN)[::2]}, "1.2.9", "skips the slices"),
        ({"GTV": scans.circles(PLAIN), "ISO": [np.zeros((1, 3))]}, "1.2.9", r"\(ISO\) is a point"),
        ({"BODY": scans.circles(PLAIN, 150)}, "1.2.9", r"\(BODY\) lies outside.*--label"),
    ],
)
def test_structures_that_cannot_be_used(tmp_path, slices, structures, frame, message):
    with pytest.raises(SystemExit, match=message):
        predict(tmp_path / "ct", scans.rtstruct(tmp_path / "a.dcm", structures, frame))


def marked(*places):
    mask = np.zeros(PLAIN.ball.shape, bool)
    for place in places:
        mask[place] = True
    return mask


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (marked((6, 32, 32)), "a point or a line"),
        (marked(np.s_[6, 32:34, 32:34]), "a point or a line"),
        (marked(np.s_[6, 32, 24:40]), "a point or a line"),
        (marked(np.s_[3:9, 32, 32]), "a point or a line"),
        (marked((6, np.arange(26, 38), np.arange(26, 38))), "a point or a line"),
        (marked(np.s_[6, 32, 24:40], np.s_[6, 24:40, 32]), "a line"),
        (marked(np.s_[6, 31:34, 25:39]), "a line"),
        (marked(np.s_[5:8, 31:34, 31:34]), "a dab within"),
        (PLAIN.distances < 2.2, "a dab within"),
        (PLAIN.ball & ~marked(np.s_[4:8]), "skips the slices"),
        (PLAIN.ball & ~ndimage.binary_erosion(PLAIN.ball, np.ones((1, 3, 3))), "hollow"),
        (PLAIN.ball | marked(np.s_[1:3, 2:7, 2:7]), r"pieces 2\d mm apart"),
    ],
)
def test_what_is_no_outline_is_refused(tmp_path, slices, mask, message):
    for options in ([], ["--grow"]):
        with pytest.raises(SystemExit, match=f"label 1 is not the outline of one.*{message}"):
            predict(tmp_path / "ct", scans.nifti(tmp_path / "a.nii", mask, PLAIN), *options)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("every", [10, pytest.param(1, marks=pytest.mark.slow)])
def test_lidcs_outlines_are_not_refused(lidc, every):
    geometries, faults = lidc.geometries(), []
    for row in lidc.annotations[::every].itertuples():
        patch = crop_contours([lidc.contours[row.annotation_id]], geometries[row.series_uid], 1)
        faults.append(outline_fault(patch.mask, patch.spacing))
    assert set(faults) == {None}
