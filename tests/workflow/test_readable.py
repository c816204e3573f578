"""The readable tree and tuning, from a config to a prediction."""

import numpy as np
import pandas as pd
import pytest
import yaml

import lidc_cad
from lidc_cad.prediction.model_file import load_model, model_path
from tests.manual import check_stated
from tests.running import ROOT, snakemake
from tests.sheets import GRADES, study


@pytest.mark.parametrize("ordered", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_sheet_gets_its_page_its_choices_and_each_nodules_path(tmp_path, ordered):
    rows = study(tmp_path, 30, flat=not ordered)
    rows.to_csv(tmp_path / "s.csv", index=False)
    sheet = {
        "table": "s.csv",
        "modality": "ct" if ordered else "us",
        "ratings": {"grade": {"levels": GRADES, "ordered": ordered}},
    }
    models = [
        {"type": "readable", "max_leaves": 3, "min_samples_leaf": 4},
        {"type": "bdt", "tune": {"min_samples_leaf": [4, 100]}},
    ]
    mine = {
        "dataset": "s",
        "models": models,
        "features": ["size", "glcm"],
        "folds": 3,
        "repeats": 1,
    }
    snakemake(tmp_path, {"datasets": {"s": sheet}, "experiments": {"mine": mine}, "run": ["mine"]})
    results = tmp_path / "results/mine"
    assert pd.read_csv(results / "tables/tuning.csv")[["chosen", "saved"]].to_numpy().tolist() == [
        [3, True],
        [0, False],
    ]
    assert load_model(results / "models/bdt.npz").fitted.estimator.min_samples_leaf == 4

    cuts = pd.read_csv(results / "tables/readable_cuts.csv")
    saved = load_model(results / "models/readable.npz")
    tree = saved.fitted.tree()
    assert cuts["threshold"].tolist() == tree.threshold[tree.feature >= 0].tolist()
    assert (
        f"{cuts['feature'][0]} <= {cuts['threshold'][0]:g}" in (results / "rules.txt").read_text()
    )
    table = lidc_cad.predict(tmp_path / "s.csv", model=results / "models/readable.npz", cores=1)
    first = table["path"].str.partition(";")[0]
    assert (
        first.str.contains("at most").tolist()
        == (table[cuts["feature"][0]] <= cuts["threshold"][0]).tolist()
    )
    assert table["p1"].nunique() == 3


def test_the_shipped_tree_gives_paths_in_words(shared):
    folder = shared / "datasets/lung-tumours"
    rows = pd.read_csv(folder / "tumours.csv")[["image", "mask"]][:4]
    table = lidc_cad.predict(rows, images=folder, model="readable", cores=1)
    assert table["path"].str.contains(r"diameter is [\d.]+ mm, above [\d.]+ mm").all()
    assert (table["mean_rating"] > 2.5).all()
    assert load_model(model_path("readable")).fitted.estimator.get_n_leaves() == 16


@pytest.mark.slow
def test_readable_yaml_gives_the_shipped_tree_and_the_documented_scores(tmp_path):
    config = yaml.safe_load((ROOT / "config/examples/readable.yaml").read_text())
    snakemake(tmp_path, config | {"run": ["readable"]})
    results = tmp_path / "results/readable"
    scores = pd.read_csv(results / "scores.csv").query("subset == 'cv'")
    line = (
        "| {0.rps:.4f} ({0.rps_low:.4f} to {0.rps_high:.4f}) | {0.aucdt:.1f} | {0.accuracy:.1f} |"
    )
    check_stated("docs/readable.md", map(line.format, scores.itertuples()))
    fresh, shipped = (
        load_model(path).fitted.tree()
        for path in (results / "models/readable.npz", model_path("readable"))
    )
    for ours, theirs in zip(fresh, shipped, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3, err_msg="run `make model`")
