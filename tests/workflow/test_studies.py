"""The figures in the worked studies and the tournament's page, against full runs."""

import pandas as pd
import pytest
import yaml

from lidc_cad.cli import main
from tests.manual import text
from tests.running import ROOT, snakemake

pytestmark = pytest.mark.slow


def run_example(folder, name):
    snakemake(folder, yaml.safe_load((ROOT / f"config/examples/{name}.yaml").read_text()))


def interval(row, column, form, middle=""):
    return "{:{f}} ({:{f}} to {:{f}})".format(
        *(row[column + end] for end in (middle, "_low", "_high")), f=form
    )


def cells(*texts):
    return f"| {' | '.join(texts)} |"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    for name in ("disagreement", "labels", "scanners"):
        run_example(folder, name)
    return folder / "results"


def test_the_report_of_all_three_is_within_its_size(results):
    assert (results / "report.html").stat().st_size < 15e6


def test_where_readers_disagree(results):
    page, tables = text("docs/studies.md"), results / "disagreement/tables"
    alphas = pd.read_csv(results / "data/agreement.csv", index_col="rating")
    for rating in ("malignancy", "calcification"):
        assert interval(alphas.loc[rating], "alpha", ".2f") in page
    overall = pd.read_csv(results / "data/tables/outline_agreement.csv").iloc[0]
    assert interval(overall, "dice", ".3f") in page
    assert interval(overall, "volume_ratio", ".2f") in page

    agreement = pd.read_csv(tables / "agreement.csv", index_col="group").query(
        "rating == 'malignancy'"
    )
    scores = pd.read_csv(tables / "subgroups.csv", index_col="group").query("model == 'forest'")
    for group in ("under 6 mm", "10 to under 20 mm", "20 mm or more", "by nobody", "by a reader"):
        row, rps = agreement.loc[group], scores.loc[group, "rps"]
        shown = interval(row, "alpha", ".2f"), f"{row['pairs_equal']:.0%}", f"{row['dice']:.3f}"
        assert f"{group} {cells(*shown, f'{rps:.3f}')}" in page.lower()


def test_soft_labels_against_consensus(results):
    tree, forest = (
        pd.read_csv(results / f"labels_{name}/tables/leaderboard.csv", index_col="model")
        for name in ("tree", "forest")
    )
    for label in tree.index.drop("prior"):
        shown = []
        for row in (tree.loc[label], forest.loc[label]):
            is_lead = label == "distribution"
            gap = f"RPS is {row['rps']:.4f}" if is_lead else interval(row, "behind_lead", "+.4f")
            shown += gap, f"{row['accuracy']:.1f}", f"{row['auc']:.3f}"
        assert cells(*shown) in text("docs/studies.md")


@pytest.mark.parametrize("maker", ["Siemens", "Philips", "Toshiba", "GE"])
def test_a_change_of_scanner(results, maker):
    rows = pd.read_csv(results / "differences.csv", index_col="metric").query(
        f"first == 'without_{maker.lower()}/forest' and subset == 'held_out_by_first'"
    )
    rps, aucdt = rows.loc["rps"], rows.loc["aucdt"]
    gaps = interval(rps, "difference", "+.4f"), interval(aucdt, "difference", "+.2f")
    assert cells(maker, f"{rps['nodules']:,}", *gaps) in text("docs/studies.md")


@pytest.mark.parametrize("cases", ["all men", "biopsied men", "nodules"])
def test_nothing_beats_the_linear_models(shared, tmp_path, cases):
    out = tmp_path / "results/tournament"
    if cases == "nodules":
        run_example(tmp_path, "tournament")
    else:
        men = pd.read_csv(shared / "prostate/picai_marksheet.csv")
        if cases == "biopsied men":
            men = men.dropna(subset="histopath_type").assign(case_csPCa=men["case_ISUP"] > 0)
        men.to_csv(tmp_path / "men.csv", index=False)
        options = ["--target", "case_csPCa", "--features", "patient_age,psa,psad,prostate_volume"]
        main(["tournament", str(tmp_path / "men.csv"), "--out", str(out), *options])

    unbalanced, balanced = (
        pd.read_csv(out / f"tables/{name}.csv", index_col="model")
        for name in ("table2_unbalanced", "table3_balanced")
    )
    for table in (unbalanced, balanced):
        assert table["auc_p_holm"].drop("logistic").between(0, 1).all()
        assert table.query("auc_gain > 0 and auc_p_holm < 0.05").empty
    best = unbalanced["auc_gain"].drop("mixed").idxmax()
    assert cells(
        interval(unbalanced.loc["logistic"], "auc", ".3f", middle="_mean"),
        interval(unbalanced.loc["mixed"], "auc_gain", "+.3f"),
        f"`{best}` {interval(unbalanced.loc[best], 'auc_gain', '+.3f')}",
    ) in text("docs/tournament.md")
