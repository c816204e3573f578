import shutil

import pandas as pd
import pytest

from lidc_cad.io.atomic import replacing
from lidc_cad.io.tables import read_csv, write_csv
from lidc_cad.runtime.code_version import PACKAGE, code_version


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.csv", "old")]


def test_text_is_never_a_formula_or_a_number_and_comes_back_unchanged(tmp_path):
    ids = ["=1+1", "'=2", "@x", "007", "NA", "1.20", ""]
    write_csv(pd.DataFrame({"patient_id": ids, "z": -1.5}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "'=1+1,-1.5"
    assert read_csv(tmp_path / "a.csv")["patient_id"].tolist() == ids


@pytest.mark.parametrize(
    ("module", "reruns", "leaves"),
    [
        ("features/mrf.py", "measure_features", "group_nodules"),
        ("models/engine.py", "evaluate", "measure_features"),
        ("nodules/masks.py", "group_nodules", "evaluate"),
        ("reporting/style.py", "report_scores", "evaluate"),
    ],
)
def test_an_edit_changes_the_version_of_the_stages_that_run_it(tmp_path, module, reruns, leaves):
    copy = shutil.copytree(
        PACKAGE, tmp_path / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__")
    )
    with (copy / module).open("a") as file:
        file.write("EDITED = True\n")
    assert code_version(reruns, copy) != code_version(reruns)
    assert code_version(leaves, copy) == code_version(leaves)
