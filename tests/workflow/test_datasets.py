"""Whole runs on data sets from sheets, and the commands that follow them."""

import json
import shutil

import nibabel
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from lidc_cad.cli import main
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.errors import InputError
from lidc_cad.evaluation.external import check_unseen
from lidc_cad.settings.model_types import MODEL_TYPES
from tests.manual import blocks
from tests.running import snakemake
from tests.sheets import GRADES, ball, ingest, save, study

OUTCOME = {"column": "pathology", "positive": "malignant"}
TWELVE = [f"<b>{letter} {letter}" for letter in "abcdefghijkl"]
BRIEF = {"repeats": 2, "folds": 3}
SETTINGS = {
    "sklearn": {"estimator": "sklearn.naive_bayes.GaussianNB"},
    "forest": {"n_estimators": 10},
    "active": {"budget": 20, "batch": 10},
}
CONFIG = {
    "datasets": {
        "home": {"table": "home.csv", "ratings": {"grade": GRADES}, "outcome": OUTCOME},
        "abroad": {"table": "abroad.csv", "ratings": {"Grade": GRADES}, "outcome": OUTCOME},
        "unrated": {"table": "abroad.csv", "outcome": OUTCOME},
        "flat": {
            "table": "flat.csv",
            "modality": "us",
            "ratings": {"grade": TWELVE, "kind": {"levels": ["a", "b", "c"], "ordered": False}},
        },
        "points": {"table": "points.csv", "ratings": {"grade": GRADES}},
    },
    "experiments": {
        "ct": {
            **BRIEF,
            "dataset": "home",
            "test_on": "abroad",
            "features": ["size", "intensity", "size3d"],
            "models": ["tdt_annotations", "bdt", {"type": "ordinal", "region": "consensus_50"}],
            "reports": ["agreement"],
        },
        "cancer": {
            **BRIEF,
            "dataset": "home",
            "rating": "pathology",
            "test_on": "unrated",
            "models": ["ordinal"],
        },
        "blind": {
            **BRIEF,
            "dataset": "home",
            "test_on": "unrated",
            "models": ["ordinal"],
            "split": "nodule",
        },
        "us": {
            **BRIEF,
            "dataset": "flat",
            "rating": "grade",
            "models": [
                {"type": kind, **SETTINGS.get(kind, {})} for kind in MODEL_TYPES if kind != "prior"
            ],
            "reports": ["leaderboard", "uncertainty"],
        },
        "kind": {**BRIEF, "dataset": "flat", "rating": "kind", "models": ["bdt"]},
    },
    "tournaments": {
        "cup": {
            "dataset": "home",
            "models": ["lda", "bdt"],
            "features": ["size"],
            "repeats": 2,
            "rounds": 2,
        }
    },
    "run": ["ct", "cancer", "blind", "us", "kind", "cup", "points"],
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    home = study(folder, 36)
    home.loc[[3, 8, 9], "grade"] = ""
    home.to_csv(folder / "home.csv", index=False)
    study(folder, 24, ["Cy"], seed=1, noise=40).to_csv(folder / "abroad.csv", index=False)
    flat = study(folder, 36, ["Ann"], flat=True, seed=2, levels=TWELVE).assign(
        kind=list("abc") * 12
    )
    flat.to_csv(folder / "flat.csv", index=False)
    home.drop(columns=["image", "mask"]).assign(x=1, y=2, z=3).to_csv(
        folder / "points.csv", index=False
    )
    (folder / "output.txt").write_text(snakemake(folder, CONFIG))
    return folder


def table(run, name):
    return pd.read_csv(run / f"results/{name}.csv")


def test_only_what_applies_is_written(run):
    def files(folder):
        return {path.stem for path in (run / "results" / folder).rglob("*.csv")}

    always = {"scans", "nodules", "annotations", "verdicts", "exclusions"}
    assert not (run / "results/data").exists()
    assert files("datasets/flat") == always | {"features", "ratings"}
    assert files("datasets/points") == always | {"ratings", "agreement", "readers", "spread"}
    assert files("datasets/home") >= {
        "overlaps",
        "outline_agreement",
        "stability",
        "largest",
        "readers",
    }
    assert not files("us") & {"outcome", "shift", "table2_leaf_example", "table3_classes"}
    text = "".join(path.read_text() for path in (run / "results").rglob("*.md"))
    assert [
        word
        for word in ("LIDC", "Release", "3 mm or more", "unblinded", "nan")
        if f" {word} " in text
    ] == []
    assert "Nothing to be done" in snakemake(run, CONFIG)


def test_every_model_learns_twelve_levels(run):
    scores = (
        table(run, "us/scores")
        .query("subset == 'cv' and case == 'nodule'")
        .set_index("model")["rps"]
    )
    assert len(scores) == len(MODEL_TYPES) - 1
    assert (scores.drop(["prior", "svm"]) < scores["prior"]).all()
    assert list(table(run, "us/predictions"))[4:] == [f"p{rank}" for rank in range(1, 13)]


def test_a_readers_lean_is_their_mean_difference(run):
    ranks = (
        pd.read_csv(run / "home.csv")
        .pivot(index="patient", columns="reader", values="grade")
        .dropna()
        .map(GRADES.index)
    )
    for name in ("home", "points"):
        lean = table(run, f"datasets/{name}/readers").set_index("reader")["lean"]
        assert (
            lean["Bo"]
            == -lean["Ann"]
            == pytest.approx((ranks["Bo"] - ranks["Ann"]).mean(), rel=1e-5)
        )


def test_external_scores_are_the_saved_models(run, tmp_path):
    predicted = table(run, "ct/predictions").query("subset == 'external' and model == 'bdt'")
    rows = table(run, "datasets/abroad/annotations").merge(predicted, on="nodule_id")
    assert len(rows) == 24
    shares, truth = (
        rows.filter(regex=r"^p\d").to_numpy(),
        np.equal.outer(rows["Grade"].to_numpy(), GRADES),
    )
    score = table(run, "ct/scores").query("subset == 'external' and model == 'bdt'").iloc[0]
    assert score["rps"] == pytest.approx(
        np.mean((shares - truth).cumsum(axis=1)[:, :-1] ** 2), rel=1e-5
    )
    assert score["rps_low"] < score["rps"] < score["rps_high"]
    assert "external" in set(table(run, "ct/tables/proper_scores")["subset"])

    row = rows.iloc[17]
    files = [run / f"images/{row['patient_id']}.nii", run / row["mask"]]
    main(
        [
            "predict",
            *map(str, files),
            "--model",
            f"{run}/results/ct/models/bdt.npz",
            "--out",
            f"{tmp_path}/p.csv",
        ]
    )
    assert pd.read_csv(tmp_path / "p.csv").filter(regex=r"^p\d").to_numpy()[0] == pytest.approx(
        shares[17]
    )


def test_the_noisier_scanner_shows_as_a_shift(run):
    shifts = table(run, "ct/tables/shift").set_index("feature")
    assert shifts["shifted"]["intensity_sd"]
    assert shifts["outside_range"]["intensity_background_max"] > 0.5
    assert not shifts["shifted"]["size_area"]


def test_outcome_areas_are_scikit_learns(run):
    areas = table(run, "ct/tables/outcome").set_index(["subset", "source"])["auc"]
    rows = table(run, "datasets/abroad/annotations").merge(table(run, "datasets/abroad/features"))
    rows = rows.merge(table(run, "ct/predictions").query("model == 'ordinal'"))
    sources = {
        "ordinal": rows.filter(regex=r"^p\d") @ np.arange(5),
        "readers": rows["Grade"].map(GRADES.index),
        "size": rows["size_equivalent_diameter"],
    }
    for source, scores in sources.items():
        assert areas["external", source] == pytest.approx(
            roc_auc_score(rows["outcome"] == "malignant", scores), abs=1e-5
        )
    assert set(areas["internal"].index) == {"prior", "tdt_annotations", "bdt", *sources}
    blind = (
        table(run, "blind/tables/outcome").query("subset == 'external'").set_index("source")["auc"]
    )
    assert list(blind.index) == ["prior", "ordinal", "size"]
    assert blind["ordinal"] > 0.8
    assert "external" not in set(table(run, "blind/scores")["subset"])
    learnt = table(run, "cancer/tables/outcome").set_index(["subset", "source"])["auc"]
    assert learnt["internal", "readers"] == areas["internal", "readers"]
    assert learnt["external", "ordinal"] > 0.8
    assert "external" in set(table(run, "cancer/scores")["subset"])


def test_the_same_image_in_both_stops_the_run(run, tmp_path):
    home, rows = StoredSheet(run / "results", "home"), study(tmp_path, 3, ["Cy"], seed=5)
    check_unseen(home, home.nodules, ingest(tmp_path, rows)[0])
    copy = nibabel.as_closest_canonical(nibabel.load(run / "images/0-007.nii"))
    nibabel.save(copy, tmp_path / "renamed.nii.gz")
    save(tmp_path / "other.nii", ball(3, (3, 9, 9)))
    rows.loc[1, ["image", "mask"]] = "renamed.nii.gz", "other.nii"
    other = ingest(tmp_path, rows)[0]
    with pytest.raises(InputError, match=r"same image is in home \(patient '0-007'\) .* '5-001'"):
        check_unseen(home, home.nodules, other)
    check_unseen(home, home.nodules.query("patient_id != '0-007'"), other)


def test_a_model_refuses_another_modality(run, tmp_path):
    ct, us = (
        [f"{run}/images/{n}{end}", f"{run}/masks/{n}-Ann{end}"]
        for n, end in (("0-020", ".nii"), ("2-020", ".png"))
    )
    mr = [str(save(tmp_path / "mr.nii", nibabel.load(ct[0]).get_fdata().T + 1000)), ct[1]]
    models = {name: ["--model", f"{run}/results/{name}/models/bdt.npz"] for name in ("ct", "us")}
    out = ["--out", f"{tmp_path}/p.csv"]
    for files, model in (
        (ct, models["us"]),
        (mr, models["us"]),
        (us, models["ct"]),
        (mr, models["ct"]),
        (us, []),
        (mr, []),
    ):
        with pytest.raises(SystemExit, match="only the modality that it was trained on"):
            main(["predict", *files, *model, *out])
    main(["predict", *us, *models["us"], *out, "--picture", f"{tmp_path}/p.png"])
    assert set(pd.read_csv(tmp_path / "p.csv")["conformal_set"][0].split("; ")) <= set(TWELVE)


def test_score_and_export_take_a_data_set(run, tmp_path):
    options = ["--results", f"{run}/results", "--dataset", "flat", "--rating", "grade"]
    main(
        [
            "score",
            f"{run}/results/us/predictions_all_repeats.csv.gz",
            "--out",
            f"{tmp_path}/s",
            *options,
        ]
    )
    ours, scored = (
        pd.read_csv(path).query("subset == 'cv' and model == 'bdt'")
        for path in (run / "results/us/scores.csv", tmp_path / "s/scores.csv")
    )
    assert scored["rps"].item() == pytest.approx(ours["rps"].item())
    main(["export", "--out", f"{tmp_path}/e", *options])
    row = pd.read_csv(tmp_path / "e/labels.csv").iloc[-1]
    patch, mask = (
        nibabel.load(tmp_path / "e" / row[key]).get_fdata() for key in ("patch", "reader_Ann")
    )
    assert patch[mask > 0].mean() > 1 > 0 > patch[mask == 0].mean()
    with pytest.raises(SystemExit, match="which data set"):
        main(["export", "--out", f"{tmp_path}/f", *options[:2]])


def test_the_report_shows_each_data_sets_nodules_without_pixels(run):
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    nodule = table(run, "datasets/flat/nodules")["nodule_id"][0]
    with sync_playwright() as playwright:
        page, errors = (
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(),
            [],
        )
        page.on("pageerror", errors.append)
        page.goto(f"{(run / 'results/report.html').as_uri()}#{nodule}")
        page.wait_for_selector(f"#detail h2 >> text={nodule}")
        page.select_option("#filters [name=experiment]", label="us")
        assert TWELVE[11] in page.text_content("#models")
        assert "Ann" in page.text_content("#readers")
        assert page.locator("#viewer path.outline").count()
        assert not page.locator("script[id^=picture], main b").count()
        assert "Data set points" in page.text_content("nav")
        assert errors == []


def test_a_study_from_init_runs_and_follows_its_files(tmp_path):
    main(["init", str(tmp_path), "--sheet"])
    config = yaml.safe_load((tmp_path / "config/config.yaml").read_text())
    rows = study(tmp_path, 3, levels=[1, 2, 3, 4, 5]).rename(columns={"grade": "suspicion"})
    assert list(rows) == list(pd.read_csv(tmp_path / "sheet.csv"))
    rows.to_csv(tmp_path / "sheet.csv", index=False)
    (tmp_path / rows["mask"][1]).rename(tmp_path / "aside.nii")
    assert "rows left out: 1, such as row 3" in snakemake(tmp_path, config, "data")
    assert not (tmp_path / "results/data").exists()
    (tmp_path / "aside.nii").rename(tmp_path / rows["mask"][1])
    assert "6 rows of 3 nodules in 3 scans; 1 newly" in snakemake(tmp_path, config, "data")
    rows[::2].to_csv(tmp_path / "sheet.csv", index=False)
    snakemake(tmp_path, config, "data")
    assert not (tmp_path / "results/datasets/mine/agreement.csv").exists()


def test_breast_ultrasound_as_the_manual_has_it(shared, tmp_path):
    (config,) = (yaml.safe_load(b.code) for b in blocks("docs/breast.md") if b.language == "yaml")
    for path in (shared / "datasets/breast-ultrasound").iterdir():
        (tmp_path / path.name).symlink_to(path)
    snakemake(tmp_path, config)
    rps = table(tmp_path, "birads/scores").query("subset == 'cv'").set_index("model")["rps"]
    areas = table(tmp_path, "birads/tables/outcome").set_index("source")["auc"]
    assert rps["prior"] == pytest.approx(0.188, abs=0.001)
    assert rps["ordinal"] <= 0.135 < rps["prior"] < rps["bdt"]
    assert areas["ordinal"] >= 0.84
    assert areas["readers"] == pytest.approx(0.93, abs=0.005)
    assert len(table(tmp_path, "datasets/breast/exclusions")) == 4
    assert (
        "table" in json.loads((tmp_path / "results/birads/provenance.json").read_text())["sha256"]
    )
