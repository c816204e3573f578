"""`predict` from a point, and on a sheet."""

import nibabel
import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import lidc_cad
from lidc_cad.cli import main
from lidc_cad.datasets.prediction_files import read_predictions
from lidc_cad.evaluation import conformal
from lidc_cad.io.images import read_image
from lidc_cad.io.masks import read_masks
from tests.sheets import features, ingest, left_out, study

SHARES = ["p1", "p2", "p3", "p4", "p5"]
MIDDLE = {"x": 16, "y": 16, "z": 12}
# LUNA16's own row for the nodule of LIDC-IDRI-0001.
UID = "1.3.6.1.4.1.14519.5.2.1.6279.6001.179049373636438705059720603192"


def run(*arguments):
    main(list(map(str, arguments)))


@pytest.fixture
def rows(tmp_path):
    return study(tmp_path, 4, ["Ann"])


def test_a_sheet_gives_what_single_calls_give_and_lists_bad_rows(tmp_path, rows, capsys):
    bad = [
        {"patient": "lost", "image": "gone.nii", **MIDDLE},
        {"patient": "air", "image": rows["image"][0], "x": 3, "y": 3, "z": 12},
        {"patient": "far", "image": rows["image"][0], "x": -16, "y": -16, "z": 12},
        {"patient": "typo", "image": rows["image"][0], **MIDDLE, "x": "1b"},
        {"patient": "none", "image": rows["image"][0]},
    ]
    point = {"patient": "=007", "image": rows["image"][2], **MIDDLE, "diameter_mm": "14,5"}
    pd.concat([rows, pd.DataFrame([*bad, point])]).to_csv(tmp_path / "s.csv", sep=";", index=False)
    run(
        "predict",
        "--table",
        tmp_path / "s.csv",
        "--out",
        tmp_path / "o.csv",
        "--picture",
        tmp_path / "o.png",
    )
    table = pd.read_csv(tmp_path / "o.csv", dtype={"patient": str})
    assert list(table)[:4] == ["patient", "mean_rating", "p_high", "diameter_mm"]
    assert table["patient"].tolist() == [
        *rows["patient"],
        *(each["patient"] for each in bad),
        "'=007",
    ]
    reasons = [
        "does not exist",
        "no nodule at (3, 3, 12)",
        "outside the image",
        "x is '1b'",
        "mask is blank",
    ]
    assert [
        reason in error for reason, error in zip(reasons, table["error"].dropna(), strict=True)
    ] == [True] * 5
    assert "rows left out: 5" in capsys.readouterr().err
    good = table.dropna(subset="p1")
    np.testing.assert_allclose(good["mean_rating"], good[SHARES] @ [1, 2, 3, 4, 5], rtol=1e-6)
    np.testing.assert_allclose(good["p_high"], good["p4"] + good["p5"], rtol=1e-6)
    assert good["diameter_mm"][:4].tolist() == pytest.approx([7.75, 11.25, 14.75, 18.25], abs=0.8)
    assert not good["in_training"].any()

    for at, given in (
        (1, [tmp_path / rows["mask"][1]]),
        (9, ["--at", 16, 16, 12, "--diameter", 14.5]),
    ):
        image = tmp_path / (rows["image"][1] if at == 1 else point["image"])
        run("predict", image, *given, "--out", tmp_path / "one.csv")
        np.testing.assert_allclose(
            pd.read_csv(tmp_path / "one.csv")[SHARES].iloc[0], table[SHARES].iloc[at]
        )
    in_python = lidc_cad.predict(pd.DataFrame([point]), images=tmp_path, cores=1)
    np.testing.assert_allclose(in_python[SHARES].iloc[0], table[SHARES].iloc[9], rtol=1e-6)


@pytest.mark.parametrize("orientation", ["LPS", "RAS", "SRA"])
def test_saved_outlines_are_on_the_images_own_grid_and_give_the_same_again(
    tmp_path, rows, orientation
):
    image = sitk.DICOMOrient(sitk.ReadImage(tmp_path / rows["image"][2])[2:, 4:, 1:], orientation)
    sitk.WriteImage(image, tmp_path / "turned.nrrd")
    sheet = pd.DataFrame([{"patient": "../a", "image": "turned.nrrd", **MIDDLE}])
    table = lidc_cad.predict(
        sheet, tmp_path, save_masks=tmp_path / "out", pictures=tmp_path / "seen"
    )
    mask = sitk.ReadImage(table["mask"][0])
    assert mask.GetSize() == image.GetSize()
    np.testing.assert_allclose(
        mask.GetOrigin() + mask.GetDirection(), image.GetOrigin() + image.GetDirection(), atol=1e-4
    )
    assert np.median(sitk.GetArrayFromImage(image)[sitk.GetArrayFromImage(mask) > 0]) > 0
    assert table[["x", "y", "z"]].iloc[0].tolist() == pytest.approx([16, 16, 12], abs=0.2)
    assert len(list((tmp_path / "seen").glob("*.png"))) == 1
    np.testing.assert_allclose(lidc_cad.predict(table)[SHARES], table[SHARES])


def test_a_users_file_is_not_replaced_by_an_outline(tmp_path, rows):
    (tmp_path / "2_0-000_mask.nii.gz").write_text("mine")
    with pytest.raises(ValueError, match="did not write"):
        lidc_cad.predict(rows, tmp_path, save_masks=tmp_path)
    assert (tmp_path / "2_0-000_mask.nii.gz").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give IMAGE with MASK or --at"),
        (["a.nii"], "give IMAGE with MASK or --at"),
        (["a.nii", "b.nii", "--at", 1, 2, 3], "give IMAGE with MASK or --at"),
        (["a.nii", "b.nii", "--diameter", 3], "--diameter goes with --at"),
        (["a.nii", "--at", 1, 2, 3, "--diameter", 0], "above 0"),
        (["--table", "luna.csv"], "needs --images"),
        (["--table", "luna.csv", "--images", "."], "no row .* holds no CT of the series 1.2"),
    ],
)
def test_bad_commands(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "luna.csv").write_text("seriesuid,coordX,coordY,coordZ\n1.2,0,0,0")
    with pytest.raises(SystemExit, match=message):
        run("predict", *arguments, "--out", "o.csv")


@pytest.mark.parametrize("form", ["DICOM", "MetaImage"])
def test_luna16s_sheet_works_as_it_is_through_to_score(
    shared, original_downloads, lidc, tmp_path, form
):
    images, scan = original_downloads, next(original_downloads.glob("*/*/*0001/*/*-NA-03192"))
    if form == "MetaImage":
        (images := tmp_path / "subset0").mkdir()
        sitk.WriteImage(
            sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(scan))),
            images / f"{UID}.mhd",
        )
    out = tmp_path / "o.csv"
    run(
        "predict",
        "--table",
        shared / "datasets/luna16/annotations.csv",
        "--images",
        images,
        "--out",
        out,
        "--save-masks",
        tmp_path / "m",
    )
    table = pd.read_csv(out)
    row = table[table["patient"] == UID].iloc[0]
    assert len(table) == 1186
    assert row["in_training"] is True
    assert row["mean_rating"] > 4
    assert row["diameter_mm"] == pytest.approx(lidc.nodules["diameter_mm"][0], rel=0.2)
    image = read_image(scan)
    seg = next(scan.parent.glob("*Segmentation*Nodule 001-*/*.dcm"))
    ours, theirs = (
        set(map(tuple, read_masks(path).segments[0].voxels(image)))
        for path in (tmp_path / row["mask"], seg)
    )
    assert 2 * len(ours & theirs) / (len(ours) + len(theirs)) > 0.75

    run("score", out, "--out", tmp_path / "scored")
    truth = lidc.nodules[SHARES].iloc[0].to_numpy(float)
    assert pd.read_csv(tmp_path / "scored/scores.csv")["predictions"].item() == table["p1"].count()
    if form == "MetaImage":
        expected = np.mean((row[SHARES].to_numpy(float) - truth).cumsum()[:-1] ** 2)
        assert pd.read_csv(tmp_path / "scored/scores.csv")["rps"].item() == pytest.approx(
            expected, rel=1e-4
        )


def test_a_data_set_outlines_its_points_as_predict_does(tmp_path, rows):
    points = rows.assign(mask=["", "", "", rows["mask"][3]], **MIDDLE)
    points.loc[0, "x"] = 2
    data, _ = ingest(tmp_path, points)
    assert "no nodule at (2, 16, 12)" in left_out(data)["row 2"]
    predicted = lidc_cad.predict(points[1:], tmp_path)
    np.testing.assert_allclose(features(data), predicted[list(features(data))], rtol=1e-6)
    np.testing.assert_allclose(data.nodules[["x", "y", "z"]], [[16, 16, 12]] * 3, atol=0.2)
    assert nibabel.load(tmp_path / rows["mask"][3]).get_fdata().sum() * 1.28 == pytest.approx(
        data.nodules["volume_mm3"][2], abs=0.01
    )


def test_an_ordered_scales_sets_have_no_gaps():
    shares = np.random.default_rng(0).dirichlet([0.5] * 6, 500)
    has_gap = [
        np.abs(np.diff(1 * conformal.sets(shares, 0.15, o), prepend=0, append=0)).sum(axis=1) > 2
        for o in (True, False)
    ]
    assert not has_gap[0].any()
    assert has_gap[1].any()
    assert conformal.sets(np.array([[0, 0.3, 0.4, 0.05, 0.25]]), 0.2).tolist() == [[0, 1, 1, 1, 1]]


def test_score_tells_apart_a_patients_scans_and_two_models_tables(tmp_path):
    data, _ = ingest(tmp_path, study(tmp_path, 4, ["Ann"]).assign(patient=list("AABB")))
    table = lidc_cad.predict(tmp_path / "mine.csv", cores=1)
    pd.concat(
        [table.assign(model="a"), table.assign(model="b", p1=1, p2=0, p3=0, p4=0, p5=0)]
    ).to_csv(tmp_path / "p.csv")
    rows, left_out = read_predictions(tmp_path / "p.csv", data.scales["grade"], data)
    assert left_out == []
    assert (
        rows["nodule_id"].tolist() == 2 * data.annotations.sort_values("row")["nodule_id"].tolist()
    )
    assert rows["p1"].tolist() == pytest.approx([*table["p1"], 1, 1, 1, 1])
