"""Adding and editing experiments, one step after another in one results folder."""

import shutil

import pandas as pd

from tests.running import quick_config, snakemake, times

PATIENTS = [f"LIDC-IDRI-{number:04}" for number in range(1, 61)]


def test_experiments_rerun_only_what_changed(tmp_path):
    results = tmp_path / "my results"
    (tmp_path / "patients.csv").write_text("Patient ID\n" + "\n".join(PATIENTS))
    small = {"repeats": 1, "folds": 3}
    first = {**small, "cohort": "patients.csv", "models": ["bdt"]}
    second = {
        **small,
        "cohort": PATIENTS,
        "rating": "calcification",
        "min_readers": 2,
        "mask": "inside_outline",
        "features": ["intensity"],
        "hold_out": {"patients": PATIENTS[:12]},
        "max_correlation": 0.6,
        "reports": ["agreement"],
        "models": ["tdt_annotations", {"type": "tdt", "name": "big", "min_samples_leaf": 10}],
    }

    def run(*names):
        config = {
            "results": results,
            "experiments": {"first": first, "second": second},
            "run": names,
        }
        return snakemake(tmp_path, config)

    run("first")
    assert not (results / "paper").exists()
    assert (results / "first/tables/table5_against_model.csv").exists()
    untouched = times(results / "data") | times(results / "first")

    run("second")
    assert times(results / "data") | times(results / "first") == untouched
    comparison = pd.read_csv(results / "comparison.csv").set_index(["experiment", "model"])
    assert comparison.index.tolist() == [
        *(("first", model) for model in ("prior", "bdt")),
        *(("second", model) for model in ("prior", "tdt_annotations", "big") * 2),
    ]
    assert comparison.loc["second", "rps"].isna().all()
    predictions = pd.read_csv(results / "second/predictions.csv")
    assert (predictions.columns[-1], set(predictions["subset"])) == ("p6", {"cv", "validation"})
    cohort = pd.read_csv(results / "second/cohort.csv")
    tested = predictions.query("subset == 'validation'").merge(cohort, on="nodule_id")
    assert set(tested["patient_id"]) == set(cohort["patient_id"]) & set(PATIENTS[:12])
    assert pd.read_csv(results / "second/tables/stability.csv")["kept_by_big"].min() == 0
    assert len(pd.read_csv(results / "second/tables/agreement.csv")) > 9
    assert cohort["n_readers"].min() == 2
    assert (
        predictions.merge(cohort, on="nodule_id").groupby("patient_id")["fold"].nunique().max() == 1
    )
    assert (
        pd.read_csv(results / "second/importances.csv")["feature"].str.startswith("intensity").all()
    )
    assert "Nothing to be done" in run("second")

    before = times(results / "second")
    second["repeats"] = 2
    run("first", "second")
    after = times(results / "second")
    changed = {
        path.relative_to(results / "second").as_posix()
        for path in after
        if after[path] != before[path]
    }
    assert "tables/table4_results.csv" in changed
    assert "cohort.csv" not in changed
    assert times(results / "data") | times(results / "first") == untouched

    second["reports"] = []
    assert "train" not in run("second"), "a change of reports needs no fitting"
    assert not (results / "second/tables/agreement.csv").exists()

    second["folds"] = 500
    snakemake(
        tmp_path,
        {"results": results, "experiments": {"second": second}, "run": ["second"]},
        fails=True,
    )

    (tmp_path / "patients.csv").write_text("\n".join(PATIENTS[:30]))
    first["rating"] = "spiculation"
    run("first")
    assert pd.read_csv(results / "first/cohort.csv")["patient_id"].max() <= PATIENTS[29]
    assert not list(results.glob("first/*/*[567]_*")), "the diagnosis results no longer apply"
    assert set(pd.read_csv(results / "comparison.csv")["experiment"]) == {"first"}, (
        "second is unfinished"
    )


def test_results_that_snakemake_has_no_record_of_are_not_trusted(bundled_run, tmp_path):
    shutil.copytree(bundled_run / "results", tmp_path / "results")
    assert "Nothing to be done" in snakemake(bundled_run, quick_config(run=[]), "--dry-run")
    assert "rule train" in snakemake(tmp_path, quick_config(seed=1), "--dry-run")
    respelt = quick_config(seed=1, results=bundled_run / "results")
    assert "rule train" in snakemake(bundled_run, respelt, "--dry-run")
