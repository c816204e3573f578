"""What a user sees when something is wrong. `snakemake` also checks that there is no traceback."""

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from tests.builders import annotation, box, dicom, xml
from tests.running import snakemake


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


def test_a_missing_folder_or_misspelt_key_stops_the_run_before_it_writes(tmp_path):
    assert "images: nowhere does not exist" in snakemake(
        tmp_path, {"images": "nowhere"}, fails=True
    )
    output = snakemake(tmp_path, {"experiments": {"paper": {"repeat": 1}}}, fails=True)
    assert "experiments.paper: unknown key 'repeat'" in output
    assert not (tmp_path / "results").exists()


def test_a_truncated_xml_file_is_named(tmp_path, scan):
    truncate(scan / "marks.xml")
    output = snakemake(tmp_path, {"annotations": scan, "images": scan}, "data", fails=True)
    assert "marks.xml is truncated" in output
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


def test_the_bundle_refuses_outlines_that_it_has_not_measured(tmp_path, scan):
    assert "Set `images`" in snakemake(tmp_path, {"annotations": scan}, "data", fails=True)


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ({"min_size": 500}, "the cohort is empty"),
        ({"cohort": ["LIDC-IDRI-0001", "LIDC-IDRI-9999"]}, "no such patient: 'LIDC-IDRI-9999'"),
        ({"cohort": ["LIDC-IDRI-0001"]}, "lower `folds`"),
    ],
)
def test_a_cohort_that_cannot_be_used(tmp_path, experiment, message):
    config = {"experiments": {"mine": experiment}}
    assert message in snakemake(tmp_path, config, "results/mine/predictions.csv", fails=True)
    assert not (tmp_path / "results/mine/predictions.csv").exists()


def test_two_runs_never_share_a_results_folder(tmp_path):
    with FileLock(tmp_path / "results/.work/lock"):
        assert "another run is writing to results" in snakemake(tmp_path, {"seed": 1}, fails=True)
    assert not (tmp_path / "results/data").exists()
