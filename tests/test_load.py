"""`lidc_cad.load` and `lidc-cad export`."""

import errno
import itertools
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import lidc_cad
from lidc_cad.cli import main
from lidc_cad.errors import InputError

PATIENTS = [f"LIDC-IDRI-{number:04}" for number in range(1, 21)]


@pytest.fixture(scope="module")
def few(original_downloads):
    return lidc_cad.load(images=original_downloads, cohort=PATIENTS, features=["size", "size3d"])


def test_the_frames_are_an_experiments_own(bundled_run):
    results, paper = (
        bundled_run / "results",
        {"cohort": "first_release", "split": "nodule", "validation": 0.1},
    )
    live, stored = lidc_cad.load(**paper), lidc_cad.load(results, **paper)
    cohort = pd.read_csv(results / "paper/cohort.csv", index_col="nodule_id")
    folds = pd.read_csv(results / "paper/predictions.csv", index_col="nodule_id").query(
        "model == 'bdt'"
    )["fold"]
    for data in (live, stored):
        pd.testing.assert_frame_equal(data.labels, cohort[data.labels.columns])
        assert data.folds["fold"].to_dict() == folds.to_dict()
    assert live.features.shape == (903, 63)
    pd.testing.assert_frame_equal(live.features, stored.features, rtol=1e-6)
    assert (live.masks(cohort.index[0]) == stored.masks(cohort.index[0])).all()


def test_folds_keep_patients_whole_and_masks_have_the_measured_volume(few):
    assert few.folds.groupby("patient_id")["fold"].nunique().max() == 1
    assert set(few.folds["fold"]) == set(range(1, 11))
    for key, row in few.nodules.iterrows():
        volumes = few.masks(key).sum(axis=(1, 2, 3)) * np.prod(few.spacing(key))
        largest = few.readers(key).index(few.annotations.loc[row["annotation_id"], "reader"])
        assert volumes[largest] == pytest.approx(
            few.features.loc[key, "size3d_voxel_volume"], rel=1e-5
        )


@pytest.mark.parametrize(
    "settings",
    [
        {"min_readers": 3},
        {"min_size": 12, "rating": "subtlety"},
        {"filters": {"slice_thickness": {"max": 2}}, "cohort": "first_release"},
    ],
)
def test_a_patient_has_one_fold_in_every_cohort(settings):
    everyone, some = (lidc_cad.load(validation=0.1, **each).folds for each in ({}, settings))
    assert 100 < len(some) < len(everyone)
    assert some.equals(everyone.loc[some.index])


def test_a_patch_is_that_box_of_the_original_scan(few, original_downloads):
    folder = next(original_downloads.glob("*/*/*0001/*/*-NA-03192"))
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))
    scan = sitk.GetArrayFromImage(image)
    key = few.nodules.index[0]
    patch = few.crop(key, 30, 3)
    masks, (left, top) = patch.masks, np.rint(patch.affine[:2, 3] / patch.spacing[1]).astype(int)
    first = image.TransformPhysicalPointToIndex((*image.GetOrigin()[:2], patch.affine[2, 3]))[2]
    _, slices, rows, columns = masks.shape
    box = scan[first : first + slices, top : top + rows, left : left + columns]
    np.testing.assert_array_equal(few.patch(key, 30, 3), box)
    assert box[masks.all(axis=0)].mean() > -200 > box[~masks.any(axis=0)].mean()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda few: few.masks("N-1"), "'N-1' is not the id of a nodule"),
        (lambda few: few.masks(few.nodules.index[0], -1), "margin"),
        (lambda few: few.patch(few.nodules.index[-1]), "has no patch: its slice is not among"),
        (lambda few: lidc_cad.load(fold=5), "Did you mean 'folds'"),
        (lambda few: lidc_cad.load("nowhere"), "nowhere has no data"),
    ],
)
def test_bad_requests_are_explained(few, ask, message):
    with pytest.raises(InputError, match=message):
        ask(few)


def test_export_writes_what_nibabel_reads_and_lists_the_rest(few, original_downloads, tmp_path):
    (tmp_path / "patients.csv").write_text("\n".join(PATIENTS))
    out = tmp_path / "nifti"
    command = list(
        map(
            str,
            [
                "export",
                "--images",
                original_downloads,
                "--cohort",
                tmp_path / "patients.csv",
                "--out",
                out,
            ],
        )
    )
    main(command)
    table = pd.read_csv(out / "labels.csv", index_col="nodule_id")
    assert set(table["patient_id"]) == {"LIDC-IDRI-0001", "LIDC-IDRI-0003"}
    assert set(few.nodules.index) - set(table.index) <= set(
        pd.read_csv(out / "exclusions.csv")["item"]
    )
    assert sorted(path.name for path in out.glob("N-*")) == sorted(table.index)
    for key, row in table.iterrows():
        assert (row["fold"], row["p5"]) == pytest.approx(
            (few.folds["fold"][key], few.labels["p5"][key])
        )
        names = ("patch", "pmap", f"reader_{few.readers(key)[0]}")
        for name, ours in zip(
            names, (few.patch(key), few.masks(key).mean(axis=0), few.masks(key)[0]), strict=True
        ):
            image = nibabel.load(out / row[name])
            np.testing.assert_allclose(image.get_fdata().T, ours, rtol=1e-6)
            assert image.header.get_zooms()[::-1] == pytest.approx(few.spacing(key))
    with pytest.raises(SystemExit, match="new or empty folder"):
        main(command)


def test_an_export_stops_if_the_disk_is_full_for_a_moment(tmp_path, monkeypatch):
    (tmp_path / "patients.csv").write_text("\n".join(PATIENTS))
    writes, write = itertools.count(), Path.write_bytes

    def failing_once(path, content):
        if next(writes) == 20:
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", failing_once)
    options = ["--cohort", tmp_path / "patients.csv", "--cores", 1]
    with pytest.raises(SystemExit, match=r"nii\.gz could not be written: No space left"):
        main(["export", "--out", *map(str, [tmp_path / "out", *options])])
    written = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert [nibabel.load(path).get_fdata().any() for path in written] == [True] * 20
