"""`images: idc` and `tcia`, against MinIO filled with real slices under IDC's own series ids."""

import os
import random
import signal
import subprocess
import threading
import time
import uuid

import pandas as pd
import pytest

from lidc_cad.datasets.lidc import idc, tcia
from lidc_cad.datasets.lidc.diagnosis_sheet import read_diagnoses
from lidc_cad.errors import InputError
from lidc_cad.io import http
from lidc_cad.io.image_index import index_files
from lidc_cad.steps import download as download_step
from tests.layouts import files
from tests.running import SHEET, command, differences, snakemake, tables
from tests.servers import FAULTS, MINIO, Proxy, s3_server, wait_for

pytestmark = pytest.mark.skipif(not MINIO, reason="needs MinIO, which .ci/run installs")

PATIENTS = [f"LIDC-IDRI-{number:04}" for number in range(1, 21)]
EXPERIMENT = {
    "experiments": {"few": {"cohort": PATIENTS, "folds": 3, "repeats": 1}},
    "run": ["few"],
}


@pytest.fixture(scope="module")
def bucket(annotations, scan_folders, bundled_run, xml_zip, shared, tmp_path_factory):
    diagnosed = pd.read_csv(bundled_run / "results/data/diagnoses.csv")["patient_id"]
    wanted = annotations[annotations["patient_id"].isin([*PATIENTS, *diagnosed])]
    series, rng = idc.lidc_series(), random.Random(0)
    objects = {
        f"{series[uid].bucket}/{series[uid].prefix}/{uuid.UUID(int=rng.getrandbits(128))}.dcm": path
        for uid in wanted["series_uid"].unique()
        for path in files(scan_folders[uid])
    }
    objects |= {f"tcia/{path.name}": path for path in (xml_zip, shared / SHEET)}
    with s3_server(tmp_path_factory.mktemp("s3"), objects) as address:
        yield address


@pytest.fixture
def proxy(bucket, scan_folders):
    server = Proxy(bucket)
    server.another_slice = files(scan_folders[min(scan_folders)])[0].read_bytes()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def config(proxy):
    sources = {"images": "idc", "annotations": "tcia", "diagnosis": "tcia"}
    return {**EXPERIMENT, **sources, "idc_url": proxy.url, "tcia_url": f"{proxy.url}/tcia"}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    snakemake(folder, EXPERIMENT)
    return tables(folder / "results/few")


@pytest.fixture
def one_series(annotations, scan_folders, proxy, tmp_path, monkeypatch):
    """A function that downloads the wanted slices of one scan, and that scan's slices."""
    monkeypatch.setattr(http, "PAUSES", (0, 0))
    uid = annotations["series_uid"].iloc[0]
    series = idc.lidc_series()[uid]

    def download(*wanted):
        idc.SeriesCache(series, tmp_path, proxy.url).download(wanted, threading.Event())
        return [entry.slice_uid for entry in index_files(map(str, tmp_path.rglob("*.dcm")))[0]]

    return download, index_files(map(str, files(scan_folders[uid])))[0]


def test_idc_lists_every_lidc_scan(pylidc_reading):
    assert sorted(idc.lidc_series()) == sorted(pylidc_reading.readers)


@pytest.mark.slow
def test_from_nothing_to_the_same_tables_through_a_bad_network(proxy, config, expected, tmp_path):
    proxy.rate = 0.1
    output = snakemake(tmp_path, config)
    assert differences(expected, tables(tmp_path / "results/few")) == []
    assert set(proxy.injected) == set(FAULTS)
    cached = sorted((tmp_path / "downloads").rglob("*.dcm"))
    assert f"{len(cached)} slices to download" in output
    assert len(proxy.downloads) == len(cached)

    # Beyond what is measured, only the slices of Figure 2's nodule are fetched.
    measured = set(pd.read_csv(tmp_path / "results/data/slices.csv")["slice_uid"])
    spare = [entry for entry in index_files(map(str, cached))[0] if entry.slice_uid not in measured]
    assert len({entry.series_uid for entry in spare}) == 1

    proxy.rate = 0
    proxy.requests.clear()
    assert "Nothing to be done" in snakemake(tmp_path, config)
    sound = cached[1].read_bytes()
    cached[0].unlink()
    cached[1].write_bytes(sound[:-1] + b"x")
    assert "2 slices to download" in snakemake(tmp_path, config, "data")
    assert sum(path.endswith(".dcm") for path in proxy.requests) == 2
    assert cached[0].exists()
    assert cached[1].read_bytes() == sound
    assert "Nothing to be done" in snakemake(tmp_path, config, "data")

    # The cache is plain DICOM, and serves as `images` too.
    snakemake(tmp_path, {"images": "downloads/idc", "results": "again"}, "again/data/features.csv")
    assert (tmp_path / "again/data/features.csv").read_text() == (
        tmp_path / "results/data/features.csv"
    ).read_text()


@pytest.mark.slow
def test_3d_features_get_every_slice_of_their_nodules(config, tmp_path):
    experiment = {
        **EXPERIMENT["experiments"]["few"],
        "features": ["size3d", "context"],
        "models": ["bdt"],
    }
    for results, sources in (("fetched", config), ("bundled", EXPERIMENT)):
        settings = {**sources, "experiments": {"few": experiment}, "results": results}
        snakemake(
            tmp_path,
            settings,
            f"{results}/few/predictions_diagnosed.csv",
            f"{results}/few/predictions.csv",
        )
    assert (
        differences(*(tables(tmp_path / results / "few") for results in ("fetched", "bundled")))
        == []
    )


def test_a_slice_is_found_by_uid_or_position_and_never_replaced(one_series, proxy):
    download, slices = one_series
    assert download(("9.9", slices[0].z + 0.5)) == []
    proxy.requests.clear()
    assert download(("", slices[1].z)) == [slices[1].slice_uid]
    assert sum(path.endswith(".dcm") for path in proxy.requests) == 1, "headers are read once"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("busy", "503"),
        ("hang up", "connection failed"),
        ("cut short", "connection failed"),
        ("flip a bit", "size or checksum"),
        ("another slice", "is not slice 1.3"),
        ("web page", "not a listing"),
    ],
)
def test_a_lasting_fault_keeps_nothing_bad_and_resumes(one_series, proxy, tmp_path, fault, message):
    download, (wanted, *_) = one_series
    proxy.rate, proxy.patience, proxy.faults = 1, 99, [fault]
    with pytest.raises(InputError, match=f"{message}.*run again"):
        download((wanted.slice_uid, wanted.z))
    assert not list(tmp_path.rglob("*.dcm"))
    proxy.rate = 0
    assert download((wanted.slice_uid, wanted.z)) == [wanted.slice_uid]


def test_a_web_page_is_not_kept_as_the_sheet(proxy, tmp_path, monkeypatch):
    monkeypatch.setattr(http, "PAUSES", ())
    proxy.rate, proxy.faults = 1, ["web page"]
    with pytest.raises(InputError, match="could not be downloaded"):
        tcia.download(f"{proxy.url}/tcia", tmp_path / SHEET, read_diagnoses)
    assert not list(tmp_path.rglob("*.xls"))


@pytest.mark.parametrize("name", ["LIDC-XML-only.zip", SHEET.partition("/")[2]])
def test_a_damaged_file_in_the_cache_is_set_aside_and_fetched_again(proxy, tmp_path, name):
    (tmp_path / name).write_bytes(b"PK half")
    download_step.run(f"{proxy.url}/tcia", str(tmp_path / name), "", {"state": tmp_path / "state"})
    assert (tmp_path / name).stat().st_size > 40_000
    assert (tmp_path / f"{name}.damaged-1").read_bytes() == b"PK half"


def test_a_missing_file_stops_the_run_with_its_address(config, proxy, tmp_path):
    output = snakemake(tmp_path, {**config, "tcia_url": f"{proxy.url}/tcia/moved"}, fails=True)
    assert "could not be downloaded: the server answered 404" in output


@pytest.mark.slow
def test_killed_at_random_moments_it_resumes_to_the_same_tables(config, proxy, expected, tmp_path):
    rng, proxy.delay = random.Random(10), 0.05
    for kill in range(10):
        with (tmp_path / "killed.log").open("a") as log:
            run = subprocess.Popen(
                command(tmp_path, config),
                cwd=tmp_path,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        if kill in (1, 2):  # these two are sure to fall within the download
            goal = len(proxy.downloads) + rng.randint(5, 40)
            wait_for(lambda goal=goal: len(proxy.downloads) >= goal, seconds=120)
        else:
            time.sleep(rng.uniform(1, 6))
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
        assert run.wait() in (0, -signal.SIGKILL), (tmp_path / "killed.log").read_text()
    snakemake(tmp_path, config)
    assert differences(expected, tables(tmp_path / "results/few")) == []
    assert not list((tmp_path / "results").rglob(".partial-*"))
