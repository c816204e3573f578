import numpy as np
import pandas as pd
import pytest

from lidc_cad.io.atomic import replacing
from lidc_cad.io.tables import read_csv, write_csv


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


def test_a_long_table_is_spelt_as_pandas_would(tmp_path):
    values = np.random.default_rng(0).choice([0, 1 / 3, 1e-7, 1e22, np.nan, -2.5], 30_000)
    frame = pd.DataFrame({"double": values, "single": values.astype(np.float32)})
    write_csv(frame, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == frame.to_csv(index=False, lineterminator="\n")
