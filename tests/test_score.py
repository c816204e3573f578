"""`lidc-cad score`, and the comparisons that it shares with the workflow."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from lidc_cad.cli import main
from lidc_cad.core.predictions import MAIN_METRICS
from lidc_cad.datasets.lidc.scales import MALIGNANCY
from lidc_cad.datasets.prediction_files import read_predictions
from lidc_cad.errors import InputError
from lidc_cad.evaluation.comparisons import run_differences
from lidc_cad.nodules.labels import median_rating
from tests.builders import sheet
from tests.io.test_sheets import FORMATS, LAYOUTS

SHARES = ["p1", "p2", "p3", "p4", "p5"]
HEADER = ["nodule_id", *SHARES]


def with_ids(*ids):
    return SimpleNamespace(nodules=pd.DataFrame({"nodule_id": ids}))


def score(file, out, *options):
    main(["score", *map(str, [file, "--out", out, *options])])
    return pd.read_csv(out / "scores.csv", index_col=["model", "subset"])


def test_our_own_predictions_give_our_own_tables(bundled_run, tmp_path, monkeypatch):
    monkeypatch.chdir(bundled_run)
    paper = bundled_run / "results/paper"
    theirs = score(paper / "predictions_all_repeats.csv.gz", tmp_path)
    assert len(theirs) == 6
    for name in ("scores.csv", "tables/proper_scores.csv"):
        ours = pd.read_csv(paper / name, index_col=["model", "subset"]).loc[theirs.index]
        pd.testing.assert_frame_equal(theirs[ours.columns], ours, rtol=1e-5)
    pd.testing.assert_frame_equal(
        *(pd.read_csv(folder / "subgroups.csv") for folder in (tmp_path, paper / "tables")),
        rtol=1e-5,
    )
    gaps = (
        pd.read_csv(tmp_path / "differences.csv")
        .set_index(["first", "second", "subset", "metric"])
        .sort_index()
    )
    ours = pd.read_csv(paper / "tables/differences.csv").set_index(gaps.index.names)
    key = "tdt", "bdt", "cv", "rps"
    assert gaps.loc[key].tolist() == pytest.approx(ours.loc[key].tolist())
    assert gaps.loc[("bdt, cv", "paper/bdt", "shared", "rps"), "difference"] == pytest.approx(
        0, abs=1e-3
    )
    assert gaps.loc[("bdt, validation", "paper/bdt", "shared", "rps"), "nodules"] < 200
    assert pd.read_csv(tmp_path / "exclusions.csv")["reason"].str.contains("annotation").all()


def test_a_bare_file_is_scored_without_any_run(bundled_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = pd.read_csv(bundled_run / "results/paper/predictions.csv").query("model == 'bdt'")
    first[HEADER].to_csv("net.csv", index=False)
    row = score("net.csv", tmp_path / "out").loc["net", "all"]
    truth = pd.read_csv(bundled_run / "results/data/nodules.csv", index_col=0).loc[
        first["nodule_id"], SHARES
    ]
    gaps = (truth.to_numpy() - first[SHARES].to_numpy()).cumsum(axis=1)[:, :4]
    assert row["rps"] == pytest.approx((gaps**2).mean(), rel=1e-5)
    medians = median_rating(truth.to_numpy())
    odds = ((first["p4"] + first["p5"]) / (1 - first["p3"]).round(12)).fillna(0.5).round(8)
    sided = medians != 3
    assert row["auc"] == pytest.approx(roc_auc_score(medians[sided] > 3, odds[sided]), abs=1e-4)
    assert set(pd.read_csv("out/differences.csv")["second"]) == {"prior"}


def test_the_input_is_never_written_over(tmp_path):
    (tmp_path / "scores.csv").write_text("mine")
    with pytest.raises(SystemExit, match="would write over the input"):
        score(tmp_path / "scores.csv", tmp_path)


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "repeated"])
def test_predictions_however_saved(tmp_path, layout, form):
    third = "0,33" if form.startswith(";") else 0.33
    rows = [["Nodule ID", "P1", "P2", "P3", "P4", "P5"], ["N-a1", third, third, third, 0, 0]]
    read, _ = read_predictions(
        sheet(tmp_path, LAYOUTS[layout](rows), form), MALIGNANCY, with_ids("N-a1")
    )
    np.testing.assert_allclose(read[SHARES], [[1 / 3, 1 / 3, 1 / 3, 0, 0]])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, ["N-9", 1, 0, 0, 0, 0]], "row 2: 'N-9' is no nodule's id"),
        ([HEADER, *[["N-1", 1, 0, 0, 0, 0]] * 2], "row 3: N-1 is repeated"),
        ([HEADER, ["N-1", 1, 1, 0, 0, 0]], "row 2: .*add up to 2"),
        ([HEADER, ["N-1", 2, -1, 0, 0, 0]], "row 2: .*negative"),
        ([HEADER, ["N-1", 1, 0, 0, 0, "nan"]], "row 2: p5 is 'nan'"),
        ([HEADER[:4], ["N-1", 1, 0, 0]], "needs the columns p1, p2, p3, p4, p5"),
        ([["nodule_id", "p0", *SHARES[:4]]], "but has p0, p1"),
        ([HEADER], "has no predictions"),
    ],
)
def test_bad_predictions_are_explained(tmp_path, rows, message):
    with pytest.raises(InputError, match=rf"sheet\.csv.*{message}"):
        read_predictions(sheet(tmp_path, rows), MALIGNANCY, with_ids("N-1"))


def test_runs_are_compared_on_shared_nodules_with_the_held_out_apart():
    def totals(ids, n, each):
        rows = pd.DataFrame({"nodule_id": ids, "patient_id": list(map(str, ids)), "n": n})
        return rows.assign(is_fixed=False, **dict.fromkeys(MAIN_METRICS, n * each))

    first = totals(np.arange(40), 20, np.arange(40) + 1 + (np.arange(40) >= 35))
    second = totals(np.arange(10, 60), 3, np.arange(10, 60))
    rows = pd.DataFrame(run_differences(first.assign(is_fixed=first.index >= 35), second, 0))
    rows = rows.query("metric == 'rps'").set_index("subset")
    assert rows.loc[
        "shared", ["nodules", "difference", "difference_low"]
    ].tolist() == pytest.approx([25, 1, 1])
    assert rows.loc["held_out_by_first", ["nodules", "difference"]].tolist() == pytest.approx(
        [5, 2]
    )
    assert np.isnan(rows.loc["held_out_by_first", "difference_low"]), (
        "five patients give no interval"
    )
