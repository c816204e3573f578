"""What a user sees when something is wrong. `snakemake` also checks that there is no traceback."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from lidc_cad.datasets.lidc.reader import read_lidc
from lidc_cad.errors import InputError
from lidc_cad.settings.project import load_settings
from tests.builders import annotation, box, dicom, xml
from tests.running import command, snakemake


@pytest.fixture
def scan(tmp_path):
    """A folder with two slices of one scan, a nodule on each, and their XML."""
    drawn = [annotation(f"n{z}", 1, box(10, 10, 9, 9, z=z, slice_uid=f"1.{z}")) for z in (1, 2)]
    for z in (1, 2):
        dicom(
            tmp_path / f"scan/{z}.dcm",
            np.full((40, 40), 1024 + z, np.int16),
            f"1.{z}",
            z,
            PatientID="=P",
        )
    (tmp_path / "scan/marks.xml").write_text(xml(*drawn))
    return tmp_path / "scan"


def truncate(path):
    path.write_bytes(path.read_bytes()[:-200])


def test_a_missing_folder_is_named():
    with pytest.raises(InputError, match="images: nowhere does not exist"):
        load_settings({"images": "nowhere", "experiments": {"paper": {}}})


def test_a_misspelt_key_stops_the_run_before_it_writes(tmp_path):
    output = snakemake(tmp_path, {"experiments": {"paper": {"repeat": 1}}}, fails=True)
    assert "experiments.paper: unknown key 'repeat'" in output
    assert not (tmp_path / "results").exists()


def test_a_truncated_xml_file_is_named(tmp_path, scan):
    truncate(scan / "marks.xml")
    output = snakemake(tmp_path, {"annotations": scan, "images": scan}, "data", fails=True)
    assert "marks.xml is truncated" in output.splitlines()[-1]
    assert len(output.splitlines()) <= 6
    assert not (tmp_path / "results/data/annotations.csv").exists()


def test_a_truncated_slice_is_named_and_left_out(tmp_path, scan):
    truncate(scan / "2.dcm")
    assert "2.dcm is truncated" in snakemake(
        tmp_path, {"annotations": scan, "images": scan}, "data"
    )
    data = tmp_path / "results/data"
    assert pd.read_csv(data / "features.csv")["intensity_mean"].tolist() == [1]
    assert (
        pd.read_csv(data / "exclusions.csv")["reason"].str.contains("2.dcm is truncated").sum() == 1
    )
    assert set(pd.read_csv(data / "nodules.csv")["patient_id"]) == {"'=P"}


def test_the_bundle_refuses_outlines_that_it_has_not_measured(scan):
    with pytest.raises(InputError, match="Set `images`"):
        read_lidc(str(scan))[0].features("with_outline")


def test_a_fault_that_two_experiments_share_is_the_one_last_line(tmp_path):
    lone = {"cohort": ["LIDC-IDRI-0001"]}
    config = {"experiments": {"one": lone, "two": lone}, "run": ["one", "two"]}
    lines = snakemake(tmp_path, config, "--keep-going", fails=True).splitlines()
    assert [line for line in lines if "ERROR" in line or "Error" in line] == lines[-1:]
    assert "lower `folds`" in lines[-1]
    assert not (tmp_path / "results/one/predictions.csv").exists()


def test_two_runs_never_share_a_results_folder(tmp_path):
    with FileLock(tmp_path / "results/.work/lock"):
        assert "another run is writing to results" in snakemake(tmp_path, {"seed": 1}, fails=True)
    assert not (tmp_path / "results/data").exists()


def test_an_error_of_snakemakes_own_is_not_hidden(tmp_path):
    arguments = command(tmp_path, {"seed": 1}, "data", "--set-resources", "ingest:mem_mb=1/0")
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode != 0
    assert "ZeroDivisionError" in done.stderr
