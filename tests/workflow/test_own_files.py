"""No command replaces or deletes a file that lidc-cad did not write."""

import os
import shutil
import time

import pandas as pd
import pytest

from lidc_cad.cli import main
from lidc_cad.errors import InputError
from lidc_cad.io.atomic import remove_partial_files, write_bytes
from lidc_cad.io.ledger import RECORDS, Ledger
from tests import scans
from tests.running import quick_config, snakemake
from tests.test_tournament import clinic, saved

PATIENTS = "\n".join(["patient_id", *(f"LIDC-IDRI-{number:04}" for number in range(1, 41))])
SMALL = {"repeats": 1, "folds": 2, "models": ["bdt"], "rating": "margin"}


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(PATIENTS)
    return [folder / name for name in names]


def are_whole(paths):
    return all(path.read_text() == PATIENTS for path in paths)


def test_the_ledger_knows_our_files_from_edited_and_other_ones(tmp_path):
    ledger, paths = Ledger(tmp_path), [tmp_path / name for name in ("kept", "edited", "unwritten")]
    with ledger.writing(paths):
        for path in paths[:2]:
            write_bytes(b"ours", path)
    plant(tmp_path, "edited", "unwritten")
    (tmp_path / "link").symlink_to("nowhere")
    for path in (*paths[1:], tmp_path / "link", tmp_path / RECORDS):
        with pytest.raises(InputError, match=f"did not write.*{path.name}"):
            ledger.claim([paths[0], path])
    ledger.remove(paths)
    assert not paths[0].exists()
    assert are_whole(paths[1:])


def test_after_a_kill_only_what_was_written_is_ours(tmp_path):
    ledger, paths = Ledger(tmp_path), [tmp_path / "deep/a.csv", tmp_path / "deep/late.csv"]
    ledger.claim(paths)
    write_bytes(b"ours", paths[0])
    names = ".partial-12-a.csv", "late.csv", ".partial-12-b.csv", ".partial-notes"
    partial, *others = plant(tmp_path / "deep", *names)
    remove_partial_files(ledger, paths)
    assert list(map(ledger.is_ours, paths)) == [True, False]
    assert not partial.exists()
    assert are_whole(others)


@pytest.mark.parametrize(
    ("results", "name"), [("results", "results/mine/cohort.csv"), (".", "data/annotations.csv")]
)
def test_an_input_is_never_an_output(tmp_path, results, name):
    own = plant(tmp_path, name)
    config = {"results": results, "experiments": {"mine": {"cohort": name}}, "run": ["mine"]}
    assert f"mine.cohort: the run would write {name}" in snakemake(tmp_path, config, fails=True)
    assert are_whole(own)


def test_a_run_stops_at_a_users_files_and_works_around_the_rest(tmp_path):
    in_the_way = plant(tmp_path, "mine/models/epoch90.pt", "report.html", "logs/features.log")
    # The first two are outputs under other settings.
    beside = plant(
        tmp_path, "mine/tables/leaderboard.csv", "data/slices.csv", "mine/list.csv", ".partial-1-a"
    )
    config = {
        "results": ".",
        "experiments": {"mine": {**SMALL, "cohort": "mine/list.csv"}},
        "run": ["mine"],
    }
    output = snakemake(tmp_path, config, fails=True)
    assert "logs/features.log, mine/models/epoch90.pt, report.html" in output
    assert are_whole(in_the_way)
    assert not (tmp_path / "data/nodules.csv").exists()

    for path in in_the_way:
        path.unlink()
    snakemake(tmp_path, config)
    edited = plant(tmp_path, "mine/scores.csv")
    assert "since: mine/scores.csv." in snakemake(tmp_path, {**config, "seed": 1}, fails=True)
    assert are_whole(beside + edited)


def test_a_results_folder_without_a_ledger_is_taken_up(bundled_run, tmp_path):
    results = shutil.copytree(
        bundled_run / "results", tmp_path / "results", ignore=shutil.ignore_patterns(RECORDS)
    )
    written = [p for p in results.rglob("[!.]*") if p.is_file() and ".work" not in p.parts]
    own = plant(results, "paper/models/epoch90.pt", "mine/cohort.csv", "mine/provenance.json")
    own += plant(results, "paper/tables/leaderboard.csv", "data/slices.csv")
    own.append(shutil.copy(results / "paper/models/bdt.npz", results / "paper/models/kept.npz"))
    for path in own:
        os.utime(path, (0, 0))
    os.utime(edited := results / "paper/rules.txt", (time.time() + 3600,) * 2)
    snakemake(tmp_path, quick_config(), "results/data/nodules.csv", "--force")
    assert len(written) > 100
    assert [path for path in written + own if not Ledger(results).is_ours(path)] == [edited, *own]


@pytest.fixture
def commands(bundled_run, tmp_path):
    """Each command's arguments, ending in its --out, and a file that it writes."""
    made, out, results = scans.scan(), tmp_path / "out", bundled_run / "results"
    pd.read_csv(results / "paper/predictions.csv").query("model == 'bdt'").to_csv(
        tmp_path / "p.csv"
    )
    pair = (
        scans.nifti(tmp_path / "ct.nii", made.hu, made),
        scans.nifti(tmp_path / "m.nii", made.ball, made),
    )
    quick = ["--target", "cancer", "--models", "lda", "--repeats", 1, "--rounds", 1, "--cores", 1]
    return {
        "score": ([tmp_path / "p.csv", "--results", results, "--out", out], "exclusions.csv"),
        "tournament": ([saved(tmp_path, clinic()), *quick, "--out", out], "figures/roc.png"),
        "predict": ([*pair, "--picture", out / "a.png", "--out", out / "a.csv"], "a.png"),
    }


@pytest.mark.parametrize("command", ["score", "tournament", "predict"])
def test_a_command_replaces_its_own_files_only(commands, tmp_path, command):
    arguments, name = commands[command]
    arguments, own = [command, *map(str, arguments)], plant(tmp_path / "out", name)
    with pytest.raises(SystemExit, match=f"did not write.*{name}"):
        main(arguments)
    assert are_whole(own)
    assert [path for path in (tmp_path / "out").rglob("*") if path.is_file()] == own

    own[0].unlink()
    main(arguments)
    written = own[0].stat().st_mtime_ns
    if command != "predict":
        shutil.rmtree(tmp_path / "out" / RECORDS)  # as version 0.2 left it
    main(arguments)
    assert own[0].stat().st_mtime_ns > written
