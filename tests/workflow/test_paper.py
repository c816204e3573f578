"""The default run, and the same run from real XML and DICOM."""

import gzip
import hashlib
import json
import re
import shutil
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy.spatial.distance import jensenshannon

from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.features import MASKS
from tests.running import ROOT, command, differences, quick_config, snakemake, tables
from tests.servers import wait_for

SHARES = ["p1", "p2", "p3", "p4", "p5"]
# The same since version 0.2.
PAPERS_PREDICTIONS = "a8089aa02a3105631f9415c64c7c9e89247fb513807393d0da89873e8d8479e2"


def test_writes_every_table_and_figure(bundled_run):
    paper = bundled_run / "results/paper"
    for number in range(1, 8):
        assert {p.suffix for p in paper.glob(f"tables/table{number}_*")} == {".csv", ".md", ".tex"}
        assert {p.suffix for p in paper.glob(f"figures/figure{number}_*")} == {".png", ".pdf"}
    features = pd.read_csv(bundled_run / "results/data/features.csv", index_col="annotation_id")
    assert features.shape == (6859, 63)
    assert np.isfinite(features).all(axis=None)


def test_table_4_follows_from_the_predictions(bundled_run):
    results = bundled_run / "results"
    truth = pd.read_csv(results / "data/nodules.csv", index_col="nodule_id")[SHARES]
    kept = pd.read_csv(results / "paper/predictions_all_repeats.csv.gz").query("case == 'nodule'")
    first = pd.read_csv(results / "paper/predictions.csv")
    assert first.equals(kept.query("repeat == 1")[first.columns].reset_index(drop=True))
    table = pd.read_csv(results / "paper/tables/table4_results.csv", index_col=["model", "subset"])
    for key, rows in kept.groupby(["model", "subset"]):
        assigned, predicted = truth.loc[rows["nodule_id"]].to_numpy(), rows[SHARES].to_numpy()
        distances = np.nan_to_num(jensenshannon(assigned, predicted, base=2, axis=1)) ** 2
        hits = assigned.argmax(axis=1) == predicted.argmax(axis=1)
        expected = [100 - 100 * distances.mean(), 100 * hits.mean()]
        assert table.loc[key, ["aucdt", "accuracy"]].tolist() == pytest.approx(expected, abs=1e-3)


def test_both_routes_give_the_same_tables(bundled_run, real_run):
    bundled = tables(bundled_run / "results")
    assert len(bundled) > 60
    assert differences(bundled, tables(real_run / "results")) == []


def test_each_folder_records_its_route(bundled_run, real_run):
    for folder in ("data", "paper"):
        bundled, real = (
            json.loads((run / "results" / folder / "provenance.json").read_text())
            for run in (bundled_run, real_run)
        )
        assert bundled["settings"]["images"] == "bundled" != real["settings"]["images"]
        assert all(
            bundled["sha256"][key] != real["sha256"][key]
            for key in ("annotations", "images", "diagnosis")
        )
        assert bundled["versions"]["numpy"] == np.__version__


def test_another_diagnosis_sheet_measures_nothing_again(real_run):
    config = json.loads((real_run / "config.json").read_text())
    plan = snakemake(real_run, config, "--dry-run", "--config", "diagnosis=bundled")
    rerun = set(re.findall(r"(?m)^(?:local)?rule (\w+):", plan))
    assert rerun >= {"ingest_diagnoses", "diagnose"}
    assert not rerun & {"ingest", "measure", "features", "labels"}


@pytest.mark.slow
def test_one_core_gives_the_same_tables_as_two(bundled_run, tmp_path):
    assert "Features: bundled" in snakemake(tmp_path, quick_config(), cores=1)
    assert differences(tables(bundled_run / "results"), tables(tmp_path / "results")) == []


def test_original_downloads_give_the_bundled_features(original_downloads, lidc, tmp_path):
    config = {"annotations": original_downloads, "images": original_downloads}
    snakemake(tmp_path, config, "results/data/features.csv")
    for mask in MASKS:
        ours = StoredDataset(tmp_path / "results").features(mask).set_index("annotation_id")
        bundled = lidc.features(mask).set_index("annotation_id").loc[ours.index]
        assert len(ours) >= 20
        pd.testing.assert_frame_equal(ours.astype(np.float32), bundled, check_exact=True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's process groups")
def test_killed_while_training_it_leaves_no_process_and_resumes(bundled_run, tmp_path):
    run = subprocess.Popen(command(tmp_path, quick_config()), cwd=tmp_path, start_new_session=True)
    wait_for((tmp_path / "results/logs/paper/train.log").exists, seconds=300)
    # Snakemake and its jobs are killed, but not the job server or the workers.
    family = psutil.Process(run.pid).children(recursive=True)
    run.kill()
    for process in family:
        with suppress(psutil.NoSuchProcess):
            if "step.py" in " ".join(process.cmdline()):
                process.kill()
    assert run.wait() != 0

    def is_over(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(lambda: all(map(is_over, family)))
    assert not (tmp_path / "results/paper/provenance.json").exists()
    assert "ingest:" not in snakemake(tmp_path, quick_config())
    assert differences(tables(bundled_run / "results"), tables(tmp_path / "results")) == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_compile_and_fit_the_page(bundled_run, tmp_path):
    floats = "\\clearpage\n".join(path.read_text() for path in bundled_run.rglob("*.tex"))
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{preamble}\n{floats}\\end{{document}}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


def test_the_default_run_gives_the_readmes_scores_and_says_little_else(tmp_path):
    lines = snakemake(tmp_path, {"results": "results"}).splitlines()
    lines = [line for line in lines if not line.endswith("s left")]
    assert len(lines) < 30
    steps = [line.split()[1].rstrip(":") for line in lines if line.startswith("lidc-cad ")]
    assert len(steps) == len(set(steps)) == 11
    assert any(re.search(r"bdt +62\.9 \(61\.4 to 64\.3\) +43\.0 ", line) for line in lines[-6:])
    with gzip.open(tmp_path / "results/paper/predictions_all_repeats.csv.gz") as predictions:
        assert hashlib.file_digest(predictions, "sha256").hexdigest() == PAPERS_PREDICTIONS

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for row in (
        pd.read_csv(tmp_path / "results/paper/audit/paper.csv").query("subset == 'cv'").itertuples()
    ):
        assert f"{row.ours:.1f} ({row.ours_low:.1f} to {row.ours_high:.1f})" in readme
    audit = (tmp_path / "results/paper/audit.md").read_text()
    assert audit.replace("(audit/", "(") == (ROOT / "docs/audit.md").read_text(), "run `make docs`"


@pytest.mark.slow
def test_with_few_patients_the_audit_claims_nothing(tmp_path):
    few = {"cohort": [f"LIDC-IDRI-{n:04}" for n in range(1, 16)], "repeats": 1, "folds": 3}
    snakemake(tmp_path, {"experiments": {"paper": few}})
    verdicts = pd.read_csv(tmp_path / "results/paper/audit/claims.csv")["reproduces"]
    assert verdicts[:6].tolist() == ["Too few patients to say"] * 4 + ["Not shown"] * 2
    assert "cannot be tested on so few" in (tmp_path / "results/report.html").read_text("utf-8")
