"""The models, features and reports beyond the paper."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from lidc_cad.prediction.model_file import load_model
from tests.manual import check_stated
from tests.running import ROOT, snakemake


def test_a_small_experiment_with_every_report(annotations, tmp_path):
    # An own feature that hints at the answer shows that it is joined to the right nodule.
    means = annotations.groupby("nodule_id")["malignancy"].mean().rename("cheat")
    hints = means + np.random.default_rng(0).normal(0, 0.7, len(means))
    hints.to_csv(tmp_path / "own.csv", sep=";", decimal=",")
    fair = ["mm", "density"]
    experiment = {
        "cohort": [f"LIDC-IDRI-{number:04}" for number in range(1, 150)],
        "feature_table": "own.csv",
        "features": fair,
        "models": [
            {"type": "stack", "name": "best", "members": ["forest", "ordinal"], "features": fair},
            {"type": "forest", "name": "cheating"},
            {"type": "forest", "name": "pmap", "region": "pmap", "features": fair},
            {"type": "active", "members": ["ordinal", "kernel"], "budget": 100, "features": fair},
            {
                "type": "sklearn",
                "estimator": "sklearn.naive_bayes.GaussianNB",
                "features": ["size"],
            },
        ],
        "reports": ["leaderboard", "uncertainty", "diagnosis_statistics", "learning_curve"],
        **{"sharpen": 2, "folds": 3, "repeats": 1, "validation": 0, "coverage": 0.8},
    }
    snakemake(tmp_path, {"experiments": {"small": experiment}, "run": ["small"]})
    results = tmp_path / "results/small"
    board = pd.read_csv(results / "tables/leaderboard.csv", index_col="model")
    assert board.index[0] == "cheating"
    assert board.loc["best", "rps_high"] < board.loc["prior", "rps_low"]
    assert board.loc["best_sharpened", "accuracy"] == board.loc["best", "accuracy"]

    predicted = (
        pd.read_csv(results / "predictions.csv").query("model == 'best'").set_index("nodule_id")
    )
    medians = (
        annotations.query("votes").groupby("nodule_id")["malignancy"].median()[predicted.index]
    )
    odds = (predicted["p4"] + predicted["p5"]) / (1 - predicted["p3"])
    assert board.loc["best", "auc"] == pytest.approx(
        roc_auc_score(medians[medians != 3] > 3, odds[medians != 3]), abs=1e-4
    )

    assert pd.read_csv(results / "tables/conformal.csv")["value"][0] == pytest.approx(80, abs=4)
    assert pd.read_csv(results / "tables/learning_curve.csv")["labels"].tolist() == [50, 100]
    assert set(pd.read_csv(results / "tables/diagnosis_auc.csv")["unit"]) == {"nodule", "patient"}
    assert load_model(results / "models/cheating.npz").feature_names[-1] == "own_cheat"
    assert not (results / "rules.txt").exists()


@pytest.mark.slow
def test_beyond_yaml_gives_the_shipped_model_and_the_documented_scores(tmp_path):
    config = yaml.safe_load((ROOT / "config/examples/beyond.yaml").read_text())
    snakemake(tmp_path, config)
    page = (ROOT / "docs/beyond.md").read_text(encoding="utf-8")
    for name in ("beyond", "beyond_initial"):
        results = tmp_path / "results" / name
        best = pd.read_csv(results / "predictions.csv").query("model == 'best'")
        scored = best.merge(
            pd.read_csv(results / "cohort.csv"), on="nodule_id", how="outer", validate="1:1"
        )
        assert set(scored["fold"]) == set(range(1, 11))
        assert scored.groupby("patient_id")["fold"].nunique().max() == 1
        assert pd.read_csv(results / "tables/conformal.csv")["value"][0] == pytest.approx(90, abs=2)
    for row in pd.read_csv(tmp_path / "results/beyond/tables/leaderboard.csv").itertuples():
        assert re.search(rf"{row.rps:.4f} \|.*\| {row.aucdt:.1f} \| {row.accuracy:.1f} \|", page)

    floor = pd.read_csv(tmp_path / "results/beyond/tables/ceiling.csv")
    line = "| {0.readers} | {0.floor:.3f} ({0.floor_low:.3f} to {0.floor_high:.3f}) "
    line += "| {0.model:.3f} | {0.difference:+z.3f} "
    line += "({0.difference_low:z.3f} to {0.difference_high:z.3f}) |"
    check_stated("docs/beyond.md", map(line.format, floor.itertuples()))

    shipped, fresh = load_model(), load_model(tmp_path / "results/beyond/models/best.npz")
    rows = np.linspace(shipped.fitted.low, shipped.fitted.high)
    np.testing.assert_allclose(
        fresh.fitted.predict(rows),
        shipped.fitted.predict(rows),
        atol=1e-3,
        err_msg="run `make model`",
    )
