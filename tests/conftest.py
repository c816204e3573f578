import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from lidc_cad.datasets.lidc.lidc_xml import read_xml
from lidc_cad.datasets.lidc.pylidc_db import lidc_scans, read_pylidc
from lidc_cad.datasets.lidc.reader import read_lidc
from lidc_cad.evaluation.cohort import training_cohort
from lidc_cad.nodules.tables import NoduleTables
from lidc_cad.settings.experiment import Experiment
from tests.running import ROOT, SHEET, quick_config, snakemake


@pytest.hookimpl(tryfirst=True)  # before xdist reads the marks
def pytest_collection_modifyitems(items):
    """Each worker builds its own fixtures, so one gets all the tests that need the DICOM tree."""
    for item in items:
        group = "lidc_tree" if "lidc_tree" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "lidc").is_dir():
        pytest.skip("needs the real LIDC files in ../shared")
    return folder


@pytest.fixture(scope="session")
def lidc_tree(shared, tmp_path_factory):
    """All of LIDC's XML, and every slice that holds a nodule."""
    folder = tmp_path_factory.mktemp("lidc")
    subprocess.run([sys.executable, shared / "make-lidc-tree", folder], check=True)
    yield folder
    shutil.rmtree(folder)  # 1.2 GB


@pytest.fixture(scope="session")
def scan_folders(lidc_tree):
    """Each series' folder in that tree, by UID."""
    scans = lidc_scans()
    return {
        uid: next((lidc_tree / "LIDC-IDRI" / patient).glob(f"*/NA-{uid[-5:]}"))
        for uid, patient in zip(scans["series_uid"], scans["patient_id"], strict=True)
    }


@pytest.fixture(scope="session")
def xml_zip(lidc_tree, tmp_path_factory):
    stem = tmp_path_factory.mktemp("zip") / "LIDC-XML-only"
    return Path(shutil.make_archive(stem, "zip", lidc_tree / "LIDC-XML-only"))


@pytest.fixture(scope="session")
def original_downloads(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with tarfile.open(shared / "lidc" / "original-downloads.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def xml_reading(lidc_tree):
    return read_xml(lidc_tree / "LIDC-XML-only")


@pytest.fixture(scope="session")
def pylidc_reading():
    return read_pylidc()


@pytest.fixture(scope="session")
def lidc():
    """LIDC in memory, with the bundled features."""
    return read_lidc()[0]


@pytest.fixture(scope="session")
def collection(lidc):
    return NoduleTables(lidc.annotations, lidc.nodules, lidc.verdicts, lidc.overlaps)


@pytest.fixture(scope="session")
def annotations(lidc):
    return lidc.annotations


@pytest.fixture(scope="session")
def training_set(lidc):
    """The paper's nodules."""
    return training_cohort(lidc, Experiment())[1]


@pytest.fixture(scope="session")
def bundled_run(tmp_path_factory):
    """The folder of a default run with two repeats."""
    folder = tmp_path_factory.mktemp("bundled")
    snakemake(folder, quick_config())
    return folder


@pytest.fixture(scope="session")
def real_run(shared, lidc_tree, tmp_path_factory):
    """The same run from XML, DICOM and TCIA's sheet."""
    folder = tmp_path_factory.mktemp("real")
    config = quick_config(
        annotations=lidc_tree / "LIDC-XML-only",
        images=lidc_tree / "LIDC-IDRI",
        diagnosis=shared / SHEET,
    )
    snakemake(folder, config)
    return folder
