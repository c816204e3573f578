from dataclasses import replace

import pandas as pd
import pytest

from lidc_cad.datasets.lidc import bundle
from lidc_cad.datasets.lidc.diagnosis_sheet import read_diagnoses
from lidc_cad.datasets.lidc.scans import scan_table
from lidc_cad.errors import InputError
from lidc_cad.features import REGIONS
from tests.running import SHEET, snakemake

STALE = "run `make bundle`"


def test_the_bundled_facts_are_what_the_code_reads_now(shared, xml_reading, annotations):
    """The 63 features are checked by the test that both routes give the same tables."""
    assert bundle.diagnoses().equals(read_diagnoses(shared / SHEET)), STALE
    assert bundle.omissions() == [e for e in xml_reading.exclusions if "XML file" not in e.reason]
    assert bundle.marks() == xml_reading.marks, STALE
    z = annotations.set_index("annotation_id")["z"]
    assert bundle.annotation_facts() == {
        a.id: (a.reader, z[a.id], next(c.slice_uid for c in a.contours if c.z == z[a.id]))
        for a in xml_reading.annotations
    }, STALE


@pytest.mark.parametrize("every", [20, pytest.param(1, marks=pytest.mark.slow)])
def test_the_bundled_3d_features_are_what_the_code_measures_now(
    lidc, scan_folders, tmp_path, every
):
    (tmp_path / "images").mkdir()
    for uid in sorted(scan_folders)[::every]:
        (tmp_path / "images" / uid).symlink_to(scan_folders[uid])
    paths = {region: f"results/data/features_3d/{region}.csv" for region in REGIONS}
    snakemake(tmp_path, {"images": "images"}, *paths.values())
    for region, path in paths.items():
        fresh, bundled = pd.read_csv(tmp_path / path, index_col=0), lidc.features(region)
        assert len(fresh) >= len(bundled) / every / 2
        bundled = bundled.set_index(fresh.index.name).loc[fresh.index].astype(float)
        pd.testing.assert_frame_equal(fresh, bundled, rtol=1e-6, obj=STALE)


@pytest.mark.parametrize("edit", ["moved", "another slice"])
def test_serves_no_other_region_than_the_one_measured(lidc, edit):
    row = lidc.annotations.head(1)
    key, alone = row["annotation_id"].item(), replace(lidc, annotations=row)
    assert len(alone.features("with_outline")) == 1
    if edit == "moved":
        alone.contours = {key: [c._replace(points=c.points + 1) for c in lidc.contours[key]]}
    else:
        alone.annotations = row.assign(z=min(contour.z for contour in lidc.contours[key]))
    with pytest.raises(InputError, match="Set `images`"):
        alone.features("with_outline")


def test_the_table_of_scans_agrees_with_the_scans_own_headers(shared, pylidc_reading):
    columns = ["manufacturer", "slice_thickness", "pixel_spacing"]
    theirs = pd.read_csv(shared / "lidc/scans.csv", index_col="series_uid")[columns]
    ours = scan_table(pylidc_reading.readers).set_index("series_uid").loc[theirs.index, columns]
    pd.testing.assert_frame_equal(ours, theirs)
