"""Work is done once: an edit reruns the steps that run it, and only one step fits models."""

import shutil
import subprocess
import sys

import pytest

from lidc_cad.runtime.code_version import PACKAGE, code_version

MEASURING = {"download_slices", "index_images", "ingest", "measure", "features"}


@pytest.mark.parametrize(
    ("module", "reruns", "leaves"),
    [
        ("features/mrf.py", {"measure"}, {"ingest", "index_images"}),
        ("nodules/masks.py", {"ingest", "measure"}, {"index_images"}),
        ("models/engine.py", {"train", "tournament"}, MEASURING | {"labels"}),
        ("settings/model_types.py", {"train"}, MEASURING | {"labels"}),
        ("reporting/table.py", {"summarise", "report"}, MEASURING | {"labels", "train"}),
        ("papers/zinovev2012/score_figures.py", {"summarise"}, MEASURING | {"train", "audit"}),
    ],
)
def test_an_edit_changes_the_version_of_the_steps_that_run_it(tmp_path, module, reruns, leaves):
    ignored = shutil.ignore_patterns("__pycache__", "*.npz")
    copy = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=ignored)
    with (copy / module).open("a") as file:
        file.write("EDITED = True\n")
    assert {s for s in reruns | leaves if code_version(s, copy) != code_version(s)} == reruns


def test_the_steps_after_train_could_not_fit_a_model():
    steps = ", ".join(f"lidc_cad.steps.{s}" for s in ("summarise", "diagnose", "audit", "report"))
    check = f"import sys, {steps}; sys.exit('sklearn' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check]) == 0
