"""Cubes for networks, from `load` and `export`."""

import pickle
import subprocess
import sys
from functools import partial

import nibabel
import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from sklearn.metrics import roc_auc_score

import lidc_cad
from lidc_cad.cli import main
from lidc_cad.errors import InputError
from lidc_cad.nodules.labels import median_rating
from tests.manual import blocks
from tests.sheets import ingest, study

ONE = ["LIDC-IDRI-0001"]


@pytest.fixture(scope="module")
def scan(original_downloads):
    folder = next(original_downloads.glob("*/*/*0001/*/*-NA-03192"))
    return sitk.ReadImage(
        sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)), sitk.sitkFloat32
    )


@pytest.fixture(scope="module")
def exported(original_downloads, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cubes")
    (folder / "one.csv").write_text(ONE[0])
    options = [
        "--size",
        40,
        "--spacing",
        0.9,
        "--all-readers",
        "--non-nodules",
        "--cohort",
        folder / "one.csv",
    ]
    main(
        list(
            map(str, ["export", "--images", original_downloads, "--out", folder / "out", *options])
        )
    )
    return folder / "out"


def test_one_patients_cubes_are_what_simpleitk_resamples_at_their_place(exported, scan):
    table = pd.read_csv(exported / "labels.csv")
    assert table["is_nodule"].sum() == 1 < len(table)
    assert table["fold"].nunique() == 1
    for row in table.itertuples():
        cube = sitk.ReadImage(exported / row.patch)
        assert (cube.GetSize(), cube.GetSpacing()) == ((40, 40, 40), pytest.approx([0.9] * 3))
        assert cube.TransformContinuousIndexToPhysicalPoint([19.5] * 3) == pytest.approx(
            (row.x, row.y, row.z), abs=0.01
        )
        expected = sitk.GetArrayFromImage(
            sitk.Resample(scan, cube, sitk.Transform(), sitk.sitkLinear, -1000)
        )
        np.testing.assert_allclose(sitk.GetArrayFromImage(cube), expected, atol=0.6)
        assert [
            nibabel.load(exported / getattr(row, f"reader_{n}")).get_fdata().any()
            for n in range(1, 5)
        ] == [row.is_nodule] * 4
        assert np.isnan(row.p1) != row.is_nodule


def test_a_nodules_place_is_luna16s(exported, shared):
    row = pd.read_csv(exported / "labels.csv").iloc[0]
    theirs = (
        pd.read_csv(shared / "datasets/luna16/annotations.csv")
        .set_index("seriesuid")
        .loc[row["series_uid"]]
    )
    assert row[["x", "y", "z"]].tolist() == pytest.approx(theirs[:3].tolist(), abs=1)


def test_a_run_on_images_places_every_nodule(real_run, lidc):
    places = pd.read_csv(real_run / "results/data/coordinates.csv")
    assert places["nodule_id"].tolist() == lidc.nodules["nodule_id"].tolist()
    assert places[["x", "y"]].notna().all(axis=None)
    assert places["z"].tolist() == lidc.nodules["centroid_z"].tolist()


def test_a_cohort_has_items_and_can_be_pickled(original_downloads, lidc):
    data = lidc_cad.load(images=original_downloads, cohort=ONE, size=48, non_nodules=True)
    first = data[0]
    copy = pickle.loads(pickle.dumps(data))
    assert len(copy) == len(list(data)) > 1
    assert {each["patch"].shape for each in copy} == {(48, 48, 48)}
    np.testing.assert_array_equal(copy[0]["patch"], first["patch"])
    assert first["label"].tolist() == data.labels.iloc[0].tolist()
    assert first["pmap"].sum() == pytest.approx(lidc.nodules["volume_mm3"][0], rel=0.05)
    assert first["patch"][first["pmap"] == 1].mean() > -200
    tight = lidc_cad.load(cohort=ONE, size=48, mask="inside_outline")[0]
    assert "patch" not in tight
    assert tight["pmap"].sum() < 0.9 * first["pmap"].sum()


def test_readers_who_drew_nothing_get_empty_masks_and_negatives_avoid_nodules(lidc):
    patients = list(lidc.scans["patient_id"][:40])
    data = lidc_cad.load(cohort=patients, size=16, all_readers=True, non_nodules=True)
    key = data.nodules.query("is_nodule and n_readers == 2").index[0]
    verdicts = lidc.verdicts.query("nodule_id == @key")
    assert (
        data.cube(key).masks.any(axis=(1, 2, 3)).tolist()
        == (verdicts["verdict"] == "outlined").tolist()
    )
    assert (data.folds.groupby("patient_id")["fold"].nunique() == 1).all()
    pairs = (
        data.nodules.query("not is_nodule")
        .merge(lidc.nodules, on="series_uid")
        .merge(lidc.scans[["series_uid", "pixel_spacing"]], on="series_uid")
    )
    gaps = [
        (pairs[f"centroid_{a}_x"] - pairs[f"centroid_{a}_y"])
        * (pairs["pixel_spacing_y"] if a != "z" else 1)
        for a in "xyz"
    ]
    assert len(pairs) > 100
    assert (np.linalg.norm(gaps, axis=0) > pairs["diameter_mm_y"] / 2 + 4.9).all()
    assert "non-nodule mark where a reader saw a nodule" in set(data.exclusions["reason"])


@pytest.mark.parametrize("flat", [False, True])
def test_a_sheets_cubes(tmp_path, flat):
    ingest(tmp_path, study(tmp_path, 2, flat=flat), modality="us" if flat else "ct")
    data = pickle.loads(pickle.dumps(lidc_cad.load(tmp_path / "results", size=60, spacing=0.5)))
    item = data[1]
    assert item["patch"].shape == (1 if flat else 60, 60, 60)
    assert np.argwhere(item["pmap"] == 1).mean(axis=0)[1:] == pytest.approx([29.5, 29.5], abs=0.3)
    assert item["patch"][item["pmap"] == 1].mean() > item["patch"].mean() + 0.5
    pickle.dumps(data)


@pytest.mark.parametrize("name", ["seriesuids.csv", "annotations.csv"])
def test_a_cohort_can_be_luna16s_series(shared, name):
    path = shared / "datasets/luna16" / name
    listed = set(pd.read_csv(path, header=None)[0])
    series = set(lidc_cad.load(cohort=path).nodules["series_uid"])
    assert len(series) > 590
    assert series <= listed


def test_bad_cubes_are_refused():
    for options in ({"size": 0}, {"size": 64, "spacing": 0}, {"spacing": 1}, {"non_nodules": True}):
        with pytest.raises(InputError, match="size"):
            lidc_cad.load(**options)


def test_score_takes_one_probability(lidc, tmp_path):
    nodules = lidc.nodules[:400]
    nodules[["nodule_id"]].assign(probability=nodules["diameter_mm"] / 70).to_csv(
        tmp_path / "p.csv", index=False
    )
    main(["score", f"{tmp_path}/p.csv", "--out", f"{tmp_path}/out"])
    medians = median_rating(nodules.loc[:, "p1":"p5"].to_numpy())
    is_high, p = medians[medians != 3] > 3, nodules["diameter_mm"][medians != 3] / 70
    scores = pd.read_csv(tmp_path / "out/scores.csv").iloc[0]
    assert scores["auc"] == pytest.approx(roc_auc_score(is_high, p), abs=1e-5)
    assert scores["rps"] == pytest.approx(np.mean((p - is_high) ** 2), rel=1e-5)
    assert len(pd.read_csv(tmp_path / "out/exclusions.csv")) == (medians == 3).sum()


@pytest.mark.slow
def test_the_manuals_network_trains_and_is_scored(shared, tmp_path, monkeypatch, lidc):
    pytest.importorskip("torch", reason="lidc-cad does not depend on PyTorch")
    subprocess.run(
        [sys.executable, shared / "make-lidc-tree", tmp_path, "--every", "40", "--full"], check=True
    )
    monkeypatch.chdir(tmp_path)
    patients = [path.name for path in tmp_path.glob("LIDC-IDRI/*")]
    patients = lidc.scans["patient_id"].drop_duplicates(keep=False)[lambda ids: ids.isin(patients)]
    monkeypatch.setattr(lidc_cad, "load", partial(lidc_cad.load, cohort=list(patients), folds=3))
    exec(next(code for *_, code in blocks("docs/python.md") if "import torch" in code), {})
    main(["score", "network.csv", "--out", "scored"])
    assert 0 < pd.read_csv("scored/scores.csv")["rps"][0] < 0.3


def test_a_held_out_scanners_non_nodules_are_held_out(lidc):
    patients = list(lidc.scans["patient_id"][::8])
    data = lidc_cad.load(
        cohort=patients, size=8, non_nodules=True, hold_out={"manufacturer": "Siemens"}
    )
    theirs = lidc.scans["series_uid"][
        lidc.scans["manufacturer"].str.lower().str.startswith("siemens")
    ]
    is_theirs = data.nodules["series_uid"].isin(theirs)
    assert (data.nodules[is_theirs].groupby("patient_id")["is_nodule"].sum() == 0).any()
    assert (data.folds["fold"][is_theirs] == 0).all()
