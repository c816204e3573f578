import numpy as np
import pandas as pd
import pytest

from lidc_cad.errors import InputError
from lidc_cad.sources import bundle


def test_the_bundle_is_what_the_code_measures_now(real_run):
    fresh = real_run / "results/.work/bundle"
    assert {path.name for path in fresh.iterdir()} == {
        path.name for path in bundle.FOLDER.iterdir()
    }
    for path in fresh.glob("*.csv*"):
        assert pd.read_csv(path).equals(pd.read_csv(bundle.FOLDER / path.name)), "run `make bundle`"
    with np.load(fresh / "features.npz") as new, np.load(bundle.FOLDER / "features.npz") as old:
        assert new.files == old.files
        for name in new.files:
            np.testing.assert_array_equal(new[name], old[name], err_msg="run `make bundle`")


@pytest.mark.parametrize("edit", ["moved", "another slice"])
def test_serves_no_other_region_than_the_one_measured(pylidc_reading, annotations, edit):
    row = annotations.head(1)
    drawn = next(a for a in pylidc_reading.annotations if a.id == row["annotation_id"].item())
    contours = drawn.contours
    assert len(bundle.features(bundle.region_keys(row, {drawn.id: contours}), "with_outline")) == 1
    if edit == "moved":
        contours = [contour._replace(points=contour.points + 1) for contour in contours]
    else:
        row = row.assign(z=min(contour.z for contour in contours))
    with pytest.raises(InputError, match="Set `images`"):
        bundle.features(bundle.region_keys(row, {drawn.id: contours}), "with_outline")
