"""Reading a data set from its sheet."""

import shutil

import numpy as np
import pandas as pd
import PIL.Image
import pytest
import SimpleITK as sitk
from skimage.feature import graycomatrix, graycoprops

import lidc_cad
from lidc_cad.errors import InputError
from lidc_cad.evaluation.cohort import training_cohort
from lidc_cad.evaluation.leaks import check_outcome_unseen
from lidc_cad.features import glcm
from lidc_cad.features.measure import measure, measure_solid
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.project import Settings, checked
from tests.builders import sheet
from tests.sheets import GRADES, SPACING, ball, features, ingest, left_out, save, study

OUTCOME = {"column": "pathology", "positive": "malignant"}


@pytest.fixture
def rows(tmp_path):
    return study(tmp_path)


def test_rows_become_nodules_with_the_features_of_their_arrays(tmp_path, rows):
    data, line = ingest(tmp_path, rows, outcome=OUTCOME)
    assert line == "12 rows of 6 nodules in 6 scans; 12 newly measured"
    assert data.annotations.sort_values("row")["grade"].tolist() == rows["grade"].tolist()
    assert set(data.annotations["reader"]) == {"Ann", "Bo"}
    hu, mask = (
        sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / rows[k][3])) for k in ("image", "mask")
    )
    expected = measure(hu[6], mask[6]) | measure_solid(hu, mask > 0, SPACING)
    assert features(data).loc[5].to_dict() == pytest.approx(expected, rel=1e-5, abs=1e-6)
    inner = sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / rows["mask"][2])).sum()
    assert data.nodules["dice"][1] == pytest.approx(2 * inner / (inner + mask.sum()), abs=1e-4)
    assert data.annotations["volume_mm3"][3] == pytest.approx(
        mask.sum() * np.prod(SPACING), abs=0.01
    )


def test_only_new_and_changed_rows_are_measured_and_ids_stay(tmp_path, rows):
    before = ingest(tmp_path, rows[:-3])[0].annotations
    data, line = ingest(tmp_path, rows[::-1])
    assert line.endswith("; 3 newly measured")
    assert set(before["annotation_id"]) < set(data.annotations["annotation_id"])
    assert set(before["nodule_id"]) < set(data.nodules["nodule_id"])
    save(tmp_path / rows["mask"][0], ball(9))
    data, line = ingest(tmp_path, rows)
    assert line.endswith("; 1 newly measured")
    assert features(data)["size_area"][2] == ball(9)[6].sum()
    assert len(list(data.cache.folder.iterdir())) == len(rows)


def test_a_change_to_a_headers_data_file_is_seen(tmp_path, rows):
    image = sitk.ReadImage(tmp_path / rows["image"][0])
    sitk.WriteImage(image, tmp_path / "scan.mhd")
    first = features(ingest(tmp_path, rows[:1].assign(image="scan.mhd"))[0])["intensity_mean"][2]
    (sitk.GetArrayFromImage(image) + np.float32(7)).tofile(tmp_path / "scan.raw")
    second = features(ingest(tmp_path, rows[:1].assign(image="scan.mhd"))[0])["intensity_mean"][2]
    assert second - first == pytest.approx(7, abs=1e-3)


def test_unusable_rows_are_listed_whatever_their_ratings(tmp_path, rows):
    save(tmp_path / "empty.nii", ball(3) & False)
    save(tmp_path / "coarse.nii", ball(3), spacing=(2, 1.5, 1.5))
    save(tmp_path / "two.nii", 1.0 * ball(3) + ball(5))
    (tmp_path / "cut.nii").write_bytes((tmp_path / rows["image"][0]).read_bytes()[:900])
    faults = {
        ("image", "gone.nii"): "gone.nii does not exist",
        ("mask", "empty.nii"): "marks no voxel",
        ("mask", "coarse.nii"): "does not fit the image",
        ("mask", "two.nii"): "has several regions",
        ("image", "cut.nii"): "truncated or damaged",
        ("mask", ""): "its mask is blank",
        ("image", "x" * 300): "does not exist",
    }
    for row, (column, value) in enumerate(faults):
        rows.loc[row, [column, "grade"]] = value, "9"
    data, _ = ingest(tmp_path, rows)
    assert len(left_out(data)) == len(faults) == len(rows) - len(data.annotations)
    for row, reason in enumerate(faults.values(), start=2):
        assert reason in left_out(data)[f"row {row}"]


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"grade": "3c"}, {}, r"row 6: grade is '3c', which is not on its scale"),
        ({"pathology": "malignnant"}, {"outcome": OUTCOME}, r"row 6: is 'malignnant' in pathology"),
        ({"pathology": "malignant"}, {"outcome": OUTCOME}, "rows 6 and 7 are one nodule"),
        ({}, {"ratings": {"grades": GRADES}}, "no column titled grades. Did you mean grade"),
        ({}, {"columns": {"reader": "Rad"}}, "no column titled Rad"),
        ({}, {"columns": {"patient": "Case"}}, "no column titled case"),
        ({"patient": ""}, {}, "row 6.*patient"),
        ({}, {"modality": "mr"}, "as CT has and MR has not"),
        ({"reader": "bo", "mask": "masks/0-002-Bo.nii", "grade": "4"}, {}, "rows 6 and 7 rate one"),
    ],
)
def test_a_fault_in_a_usable_row_stops_the_run(tmp_path, rows, change, settings, message):
    rows.loc[4, list(change)] = list(change.values())
    with pytest.raises(InputError, match=message):
        ingest(tmp_path, rows, **settings)


def test_pictures_are_not_taken_for_ct(tmp_path):
    with pytest.raises(InputError, match=r"not in Hounsfield units.*`modality`"):
        ingest(tmp_path, study(tmp_path, flat=True))


@pytest.mark.parametrize("form", [";cp1252", "\tutf-16", ".xlsx", ".xls"])
def test_a_sheet_as_people_save_it_gives_the_same_tables(tmp_path, rows, form):
    clean = ingest(tmp_path, rows, outcome=OUTCOME)[0].annotations.drop(columns="row")
    typed = rows.assign(
        image=rows["image"].str.replace("/", "\\").str.upper(),
        mask='"D:\\Study 2\\' + rows["mask"].str.replace("/", "\\") + '"',
        grade=[f"{g},0" if g.isdigit() else f" {g[0]} {g[1].upper()}" for g in rows["grade"]],
        pathology=rows["pathology"].str.title().where(rows["reader"] == "Bo", "n/a"),
    )
    typed.loc[2, "reader"] = "ann"
    lines = [["Our study"], [], [title.upper() for title in typed], *typed.to_numpy().tolist(), []]
    table = sheet(tmp_path, lines, form)
    data, _ = ingest(tmp_path, table=table, ratings={"grade": GRADES}, outcome=OUTCOME)
    pd.testing.assert_frame_equal(data.annotations.drop(columns="row"), clean)


def test_ids_and_levels_stay_text(tmp_path, rows):
    ids = ["007", "7", "1e3", "NA", "=1+1", "../x"]
    levels = ["-", "+", "++", "NA", "1"]
    rows = rows.assign(patient=np.repeat(ids, 2), reader=["01", "@b"] * 6, grade=(levels * 3)[:12])
    data, _ = ingest(tmp_path, rows, ratings={"grade": levels})
    read = data.annotations.sort_values("row")
    assert read[["patient_id", "reader", "grade"]].to_numpy().tolist() == (
        rows[["patient", "reader", "grade"]].to_numpy().tolist()
    )
    cells = pd.read_csv(data.folder / "annotations.csv", dtype=str, keep_default_na=False)
    assert not cells.stack().str.match(r"[=+@]").any()


def test_ids_that_may_be_one_person_stay_on_one_side(tmp_path):
    rows = study(tmp_path, patients=12, readers=["Ann"])
    rows.loc[[0, 1], "patient"] = "007", "7"
    shutil.copy(tmp_path / rows["image"][2], tmp_path / rows["image"][3])
    ingest(tmp_path, rows)
    for seed in range(8):
        folds = lidc_cad.load(tmp_path / "results", seed=seed, folds=5).folds.set_index(
            "patient_id"
        )["fold"]
        assert len(folds) == 12
        assert folds["007"] == folds["7"]
        assert folds["0-002"] == folds["0-003"]


def test_grouping_by_overlap_by_column_and_without_readers(tmp_path, rows):
    save(tmp_path / "far.nii", ball(3, (6, 6, 6)))
    three = pd.concat([rows[:2], rows[:1].assign(mask="far.nii", reader="Cy")])
    assert sorted(ingest(tmp_path, three)[0].nodules["n_readers"]) == [1, 2]
    assert sorted(ingest(tmp_path, three)[0].nodules["n_unmarked"]) == [1, 2]
    assert ingest(tmp_path, three.assign(nodule=["1", "1.0", "01"]))[0].nodules[
        "n_readers"
    ].tolist() == [3]
    assert len(ingest(tmp_path, three.assign(nodule=["a", "b", "c"]))[0].nodules) == 3
    data = ingest(tmp_path, three.drop(columns="reader"))[0]
    assert sorted(data.nodules["n_readers"]) == [1, 2]
    assert not data.nodules["n_unmarked"].any()
    assert not data.has_named_readers


def test_readers_of_one_shared_mask_have_no_overlap_and_a_repeat_counts_once(tmp_path, rows):
    rows.loc[1, "mask"] = rows["mask"][0]
    data, _ = ingest(tmp_path, rows.loc[[0, 1, 1]])
    assert data.nodules["n_readers"].tolist() == [2]
    assert data.overlaps.empty
    assert left_out(data) == {"row 4": "it repeats row 3"}


def test_an_unrated_cell_is_no_vote(tmp_path, rows):
    rows.loc[[0, 2, 3], "grade"] = "", "0", "N/A"
    ingest(tmp_path, rows, ratings={"grade": {"levels": GRADES, "unrated": 0}})
    cohort = lidc_cad.load(tmp_path / "results")
    assert cohort.nodules["n_readers"].tolist() == [1, 2, 2, 2, 2]
    assert cohort.labels.iloc[0].tolist() == [level == rows["grade"][1] for level in GRADES]
    assert set(cohort.exclusions["reason"]) == {
        "no grade rating on the scale",
        "a reader's rating left blank",
    }


def test_a_label_picks_a_region(tmp_path, rows):
    save(tmp_path / "two.nii", 1.0 * ball(3) + 2 * ball(4, (6, 8, 8)))
    data, _ = ingest(tmp_path, rows.loc[[0, 0]].assign(mask="two.nii", label=["1", "2.0"]))
    assert features(data)["size_area"].tolist() == [ball(3)[6].sum(), ball(4)[6].sum()]


def test_other_modalities_do_not_depend_on_gain_and_offset(tmp_path, rows):
    hu = sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / rows["image"][8])).round()
    save(tmp_path / "a.nii", hu + 1000)
    save(tmp_path / "b.nii", 3 * hu + 5000)
    two = rows.loc[[8, 8]].assign(image=["a.nii", "b.nii"])
    values = features(ingest(tmp_path, two, modality="MR")[0])
    np.testing.assert_allclose(values.loc[2], values.loc[3], rtol=1e-4, atol=1e-6)
    assert not values.columns.str.startswith(("density", "margin", "context")).any()
    mask = sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / rows["mask"][8])) > 0
    assert values["intensity3d_mean"][2] == pytest.approx(
        (hu[mask].mean() - hu.mean()) / hu.std(), rel=1e-5
    )

    # IBSI's fixed bin number, and then scikit-image's matrix with the outside as a level to drop.
    pixels, inside = hu[6].astype(float), mask[6]
    low, high = pixels[inside].min(), pixels[inside].max()
    levels = np.where(inside, np.minimum(32 * (pixels - low) // (high - low), 31), 32).astype(
        np.uint8
    )
    contrasts = [
        graycoprops(graycomatrix(levels, [np.hypot(*o)], [np.arctan2(*o)], 33, True)[:32, :32])[
            0, 0
        ]
        for o in glcm.OFFSETS
    ]
    assert values["glcm_contrast"][2] == pytest.approx(np.mean(contrasts), rel=1e-5)


@pytest.mark.parametrize("kind", ["rgb.png", "deep.tif", "flat.nrrd", "flat.nii.gz"])
def test_2d_files_of_any_kind_give_the_same_features(tmp_path, kind):
    rows = study(tmp_path, patients=1, readers=["Ann"], flat=True).assign(pixel="0,02")
    settings = {"modality": "us", "spacing": {"column": "pixel", "unit": "cm"}}
    data, _ = ingest(tmp_path, rows, **settings)
    expected = features(data)
    assert expected["mm_area"][2] == pytest.approx(expected["size_area"][2] * 0.2**2)
    assert data.annotations["volume_mm3"].isna().all()
    grey, mask = (np.array(PIL.Image.open(tmp_path / rows[key][0])) for key in ("image", "mask"))
    if kind == "rgb.png":
        PIL.Image.fromarray(grey).convert("RGBA").save(tmp_path / kind)
        PIL.Image.fromarray(np.dstack([0 * mask] * 3 + [mask])).save(tmp_path / f"mask-{kind}")
    else:
        sitk.WriteImage(sitk.GetImageFromArray(grey.astype(np.uint16) * 200), tmp_path / kind)
        sitk.WriteImage(sitk.GetImageFromArray(mask), tmp_path / f"mask-{kind}")
    found = features(ingest(tmp_path, rows.assign(image=kind, mask=f"mask-{kind}"), **settings)[0])
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6)


def test_coronal_slices_are_measured_as_they_were_taken(tmp_path, rows):
    image, mask = (sitk.ReadImage(tmp_path / rows[key][8]) for key in ("image", "mask"))
    for each, name in ((image, "image"), (mask, "mask")):
        each.SetDirection((1, 0, 0, 0, 0, 1, 0, -1, 0))
        sitk.WriteImage(each, tmp_path / f"{name}.nrrd")
    both = pd.concat(
        [rows.loc[[8]], rows.loc[[8]].assign(image="image.nrrd", mask="mask.nrrd", patient="B")]
    )
    values = features(ingest(tmp_path, both)[0])
    np.testing.assert_allclose(values.loc[2], values.loc[3], rtol=1e-4, atol=1e-5)


def test_a_family_says_what_it_needs(tmp_path):
    ingest(tmp_path, study(tmp_path, flat=True), modality="us")
    for family, need in {
        "density": "CT images",
        "size3d": "three dimensions",
        "mm": "`spacing`",
    }.items():
        with pytest.raises(InputError, match=f"the {family} features need .*{need}"):
            lidc_cad.load(tmp_path / "results", features=[family])


def test_load_cuts_patches_in_the_scans_own_place(tmp_path, rows):
    ingest(tmp_path, rows)
    cohort = lidc_cad.load(tmp_path / "results", dataset="mine")
    key = cohort.nodules.index[-1]
    patch = cohort.crop(key, margin=2, extra_slices=8)
    assert cohort.readers(key) == ["Ann", "Bo"]
    assert cohort.spacing(key) == pytest.approx(SPACING)
    assert np.isnan(patch.pixels[0]).all()
    assert patch.pixels[patch.masks[0]].mean() == pytest.approx(30, abs=2)
    centre = patch.affine @ [*np.argwhere(patch.masks[1]).mean(axis=0), 1]
    assert centre[:3] == pytest.approx([16, 16, 12], abs=0.3)


def test_points_are_grouped_by_distance(tmp_path):
    rows = pd.DataFrame(
        [
            ("P", "A", 0, 0, 0, ""),
            ("P", "A", 4, 0, 0, ""),
            ("P", "B", 3, 0, 0, ""),
            ("P", "B", 50, 0, 0, 30),
            ("P", "C", 50, 12, 0, ""),
            ("P", "C", "", 0, 0, ""),
            ("Q", "B", 0, 0, 0, ""),
        ],
        columns=["patient", "reader", "x", "y", "z", "diameter_mm"],
    ).assign(grade="2")
    data, _ = ingest(tmp_path, rows)
    groups = data.annotations.groupby("nodule_id")["row"].agg(sorted).tolist()
    assert sorted(groups) == [[2], [3, 4], [5, 6], [8]]
    assert left_out(data) == {"row 7": "its place is blank"}


def test_a_column_titled_nodule_cannot_join_what_is_far_apart(tmp_path):
    rows = pd.DataFrame(
        {"patient": "P", "reader": list("ABA"), "x": [0, 1, 90], "y": 0, "z": 0, "grade": 2}
    )
    assert sorted(ingest(tmp_path, rows.assign(Nodule=1))[0].nodules["n_readers"]) == [1, 2]
    with pytest.raises(
        InputError, match="rows 2 and 4 both have the nodule 'solid', but lie 90 mm"
    ):
        ingest(tmp_path, rows.assign(Nodule="solid"))


def config(experiment, **other):
    mine = {"table": "a.csv", "ratings": {"Grade": GRADES}, "outcome": OUTCOME}
    datasets = {"mine": mine, "other": {**mine, **other}}
    return {"datasets": datasets, "experiments": {"e": {"dataset": "mine", **experiment}}}


def test_a_sheet_has_its_own_defaults_and_scales():
    experiment = checked(Settings, config({})).experiments["e"]
    assert (experiment.cohort, experiment.min_size, experiment.rating) == ("all", 0, "Grade")
    assert (experiment.scale.low, experiment.scale.high) == (("1", "2"), ("3b", "4"))
    by_title = checked(Settings, config({"rating": "Pathology"})).experiments["e"]
    assert by_title.scale.levels == ("not malignant", "malignant")
    answers = checked(Settings, config({}, ratings={"seen": [False, True]})).datasets["other"]
    assert answers.scales["seen"].levels == ("no", "yes")


@pytest.mark.parametrize(
    ("experiment", "other", "message"),
    [
        ({"dataset": "mien"}, {}, "no data set is 'mien'. Did you mean 'mine'"),
        ({"rating": "malignancy"}, {}, "mine has no rating 'malignancy'"),
        ({"cohort": "first_release"}, {}, "only LIDC has a first release"),
        ({"mask": "inside_outline"}, {}, "only LIDC's outlines"),
        ({"test_on": "mine"}, {}, "another data set"),
        ({"test_on": "other"}, {"modality": "mr"}, "modality ct cannot be tested on other"),
        ({"test_on": "other"}, {"ratings": {"grade": [1, 2]}}, "must have one scale"),
        ({"test_on": "other"}, {"ratings": {"a": GRADES}, "outcome": None}, "no rating Grade"),
        ({}, {"ratings": {"grade": ["4a", "4A"]}}, "given twice"),
        ({}, {"ratings": {"reader": GRADES}}, "cannot name a rating"),
        ({}, {"ratings": ["grade"]}, "with its levels"),
        ({}, {"ratings": {"g": {"levels": GRADES, "low": 2, "high": 4}}}, "first and the last"),
    ],
)
def test_bad_settings_are_named(experiment, other, message):
    with pytest.raises(InputError, match=message) as caught:
        checked(Settings, config(experiment, **other))
    assert "\n" not in str(caught.value)


def test_a_palette_masks_labels_are_its_indices_whatever_their_colours(tmp_path):
    rows = study(tmp_path, patients=1, readers=["Ann"], flat=True)
    labels = (ball(3)[6] + 2 * ball(4, (6, 8, 8))[6]).astype(np.uint8)
    picture = PIL.Image.fromarray(labels).convert("P")
    picture.putpalette([68, 1, 84, 128, 0, 0, 0, 128, 0])
    picture.save(tmp_path / "palette.png")
    data, _ = ingest(tmp_path, rows.assign(mask="palette.png", label="2"), modality="us")
    assert features(data)["size_area"].tolist() == [(labels == 2).sum()]


def test_a_2d_mask_that_lies_elsewhere_is_left_out(tmp_path):
    rows = study(tmp_path, patients=2, readers=["Ann"], flat=True)
    for key, origin in (("image", 0), ("mask", 9)):
        each = sitk.ReadImage(tmp_path / rows[key][0])
        each.SetSpacing((0.5, 0.5))
        each.SetOrigin((origin, 0))
        sitk.WriteImage(each, tmp_path / f"{key}.nrrd")
        rows.loc[0, key] = f"{key}.nrrd"
    assert list(left_out(ingest(tmp_path, rows, modality="us")[0])) == ["row 2"]


def test_a_minus_is_the_opposite_of_a_plus_and_pending_is_not_benign(tmp_path, rows):
    signs = rows["pathology"].map({"malignant": "+", "benign": "-"})
    data, _ = ingest(tmp_path, rows.assign(pathology=signs), outcome=OUTCOME | {"positive": "+"})
    assert data.annotations["outcome"].value_counts().tolist() == signs.value_counts().tolist()
    with pytest.raises(InputError, match="is 'pending' in pathology positive, negative or unknown"):
        ingest(tmp_path, rows.replace("benign", "pending"), outcome=OUTCOME)


def test_a_column_titled_label_that_holds_classes_is_not_taken_for_regions(tmp_path, rows):
    with pytest.raises(InputError, match="label holds 0"):
        ingest(tmp_path, rows.assign(label=[0, 0, 1, 1] * 3))


def test_nodules_1_1_and_1_10_are_two(tmp_path, rows):
    assert len(ingest(tmp_path, rows[:2].assign(nodule=["1.1", "1.10"]))[0].nodules) == 2


def test_a_moved_study_keeps_its_ids(tmp_path):
    before = ingest(tmp_path / "a", study(tmp_path / "a", 2))[0].annotations["annotation_id"]
    shutil.move(tmp_path / "a", tmp_path / "b")
    data, _ = ingest(tmp_path / "b", ratings={"grade": GRADES})
    assert data.annotations["annotation_id"].tolist() == before.tolist()
    assert lidc_cad.load(tmp_path / "b/results")[0]["pmap"].any()


def test_images_and_masks_may_be_on_two_windows_drives(tmp_path, rows):
    typed = rows.assign(image="D:/" + rows["image"], mask="E:/" + rows["mask"])
    for key in ("images", "masks"):
        shutil.copytree(tmp_path / key, tmp_path, dirs_exist_ok=True)
        shutil.rmtree(tmp_path / key)
    assert len(ingest(tmp_path, typed)[0].annotations) == len(rows)


def test_a_feature_that_is_the_outcome_is_refused(tmp_path):
    data, _ = ingest(tmp_path, study(tmp_path, 40, ["Ann"]), outcome=OUTCOME)
    is_malignant = data.annotations["outcome"] == "malignant"
    data.annotations[["nodule_id"]].assign(score=2.5 * is_malignant).to_csv(
        tmp_path / "own.csv", index=False
    )
    experiment = Experiment(dataset=data.sheet, feature_table=str(tmp_path / "own.csv"))
    with pytest.raises(InputError, match="score gives the outcome away"):
        check_outcome_unseen(training_cohort(data, experiment)[1], data.annotations, experiment)
