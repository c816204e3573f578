"""One folder in which every scan is stored in another way, and some are damaged."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lidc_cad.datasets.lidc.pylidc_db import all_slice_positions
from tests.layouts import DAMAGE, LAYOUTS, files, without_largest_slice
from tests.running import snakemake, times

pytestmark = pytest.mark.skipif(not shutil.which("gdcmconv"), reason="needs Debian's libgdcm-tools")


def read(results, name):
    return pd.read_csv(results / "data" / name, index_col=0)


@pytest.fixture(scope="module")
def messy(annotations, scan_folders, original_downloads, tmp_path_factory):
    """The folder, and the annotations of the scan that each case was given."""
    root = tmp_path_factory.mktemp("messy images")
    shutil.copytree(next(original_downloads.glob("*/*/*0001")), root / "with SEG and SR")
    scans = annotations.groupby("series_uid", sort=False)
    steps = {uid: np.diff(all_slice_positions()[uid]) for uid in list(scans.groups)[1:700]}
    uneven = [uid for uid, step in steps.items() if np.ptp(step) > 0.5]
    series = annotations.groupby("patient_id")["series_uid"].unique()
    twins = next(uids for uids in series if len(uids) == 2)
    short = [
        uid
        for uid, step in steps.items()
        if len(step) < 135
        and np.ptp(step) < 0.01
        and uid not in twins
        and len(files(scan_folders[uid])) > 3
    ]
    stores = {**LAYOUTS, **{name: store for name, (store, _) in DAMAGE.items()}}
    special = dict(zip(list(LAYOUTS)[-4:], [*uneven[:2], *twins], strict=True))
    rows = {"with SEG and SR": annotations[annotations["patient_id"] == "LIDC-IDRI-0001"]}
    for name, store in stores.items():
        uid = special.get(name) or short.pop()
        (root / name).mkdir()
        store(scan_folders[uid], uid, root / name)
        rows[name] = scans.get_group(uid)

    uid = next(
        uid for uid in short if scans.get_group(uid).groupby("nodule_id")["z"].nunique().iloc[0] > 1
    )
    nodule = next(iter(scans.get_group(uid).groupby("nodule_id")))[1]
    (root / "missing").mkdir()
    without_largest_slice(
        scan_folders[uid], uid, root / "missing", nodule.loc[nodule["largest"], "z"].item()
    )
    yield root, {**rows, "missing": nodule}
    shutil.rmtree(root)


@pytest.fixture(
    scope="module",
    params=["XML zip", pytest.param("pylidc in three shards", marks=pytest.mark.slow)],
)
def run(request, messy, xml_zip, tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("run"), times(messy[0])
    config = {
        "images": messy[0],
        "annotations": xml_zip if request.param == "XML zip" else "pylidc",
    }
    shards = [] if request.param == "XML zip" else ["--set-scatter", "scans=3"]
    output = snakemake(folder, config, "data", *shards)
    assert times(messy[0]) == before, "inputs are never written to"
    return folder / "results", output


@pytest.mark.parametrize("case", [*LAYOUTS, "with SEG and SR"])
def test_same_features_as_from_the_clean_tree(run, messy, bundled_run, case):
    ids = messy[1][case]["annotation_id"]
    for name in ("features.csv", "features_inside_outline.csv"):
        ours, clean = (
            read(results, name).reindex(ids) for results in (run[0], bundled_run / "results")
        )
        pd.testing.assert_frame_equal(ours, clean, check_exact=True)


@pytest.mark.parametrize("case", DAMAGE)
def test_damage_is_listed_and_nothing_stands_in(run, messy, case):
    ids = messy[1][case]["annotation_id"]
    assert not ids.isin(read(run[0], "features.csv").index).any()
    assert read(run[0], "exclusions.csv").loc[ids, "reason"].str.contains(DAMAGE[case][1]).all()


def test_a_nodule_keeps_its_largest_outline_when_that_slice_is_missing(run, messy, bundled_run):
    nodule = messy[1]["missing"].set_index("annotation_id")
    on_lost_slice = nodule["z"] == nodule.loc[nodule["largest"], "z"].item()
    assert (nodule.index.isin(read(run[0], "features.csv").index) == ~on_lost_slice).all()
    assert read(run[0], "nodules.csv").equals(read(bundled_run / "results", "nodules.csv"))


def test_everything_is_measured_or_listed_and_the_run_says_how_much(run, annotations):
    measured, excluded = read(run[0], "features.csv").index, read(run[0], "exclusions.csv")
    ids = annotations["annotation_id"]
    assert (ids.isin(measured) != ids.isin(excluded.index)).all()
    assert f"the images cover {len(measured):,} of 6,859 annotations" in run[1]
    reasons = {"/".join(Path(item).parts[-2:]): why for item, why in excluded["reason"].items()}
    assert reasons["strays/LICENSE"] == "file that is neither DICOM nor a volume"
    assert (
        reasons["strays/radiograph.dcm"]
        == reasons["strays/scout.dcm"]
        == "DICOM file that is not a CT slice"
    )
    assert "DICOM file with the same UID as another" in reasons.values()
    assert not (run[0] / "paper").exists(), "the `data` target stops after data/"


def test_adding_replacing_and_removing_files_reruns_what_depends_on_them(
    annotations, scan_folders, tmp_path
):
    first, second = annotations["series_uid"].unique()[:2]
    images = tmp_path / "images"

    def means():
        snakemake(tmp_path, {"images": images, "annotations": images}, "results/data/features.csv")
        return read(tmp_path / "results", "features.csv")["intensity_mean"]

    shutil.copytree(scan_folders[first], images / "first")
    alone = means()
    shutil.copytree(scan_folders[second], images / "second")
    both = means()
    assert len(both) == annotations["series_uid"].isin([first, second]).sum() > len(alone)

    for path in files(images / "first"):  # the same size and date, but another intercept
        status = path.stat()
        path.write_bytes(path.read_bytes().replace(b"-1024", b"-1014", 1))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    for path in files(images / "second"):
        path.unlink()
    assert means().to_numpy() == pytest.approx(alone.to_numpy() + 10, abs=1e-3)
