import numpy as np
import pytest
from skimage.measure import find_contours

from lidc_cad.nodules.tracing import traced


def corners(closed):
    before, point, after = np.roll(closed[:-1], 1, axis=0), closed[:-1], closed[1:]
    return point[(before + after != 2 * point).any(axis=1)]


@pytest.mark.parametrize("seed", range(20))
def test_lines_equal_scikit_images_on_each_slice_alone(seed):
    rng = np.random.default_rng(seed)
    masks = {
        2.5 * at: (*rng.integers(0, 4000, 2), rng.random(rng.integers(1, 12, 2)) < rng.random())
        for at in range(6)
    }
    theirs = [
        (z, sorted((corners(line) + np.array([top - 1, left - 1])).tolist()))
        for z, (top, left, pixels) in masks.items()
        for line in find_contours(np.pad(pixels, 1).astype(float), 0.5)
    ]
    ours = [(line.z, sorted(line.points.tolist())) for line in traced(masks)]
    assert ours
    assert sorted(ours) == sorted(theirs)
