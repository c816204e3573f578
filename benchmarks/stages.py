"""Time two stages beside scikit-image and scikit-learn on one core, and print a Markdown table."""

import timeit
from collections.abc import Callable

import numpy as np
from skimage import feature, filters
from skimage.measure import perimeter, regionprops
from sklearn.tree import DecisionTreeClassifier
from tabulate import tabulate

from lidc_cad.features.measure import measure
from lidc_cad.models import BeliefTreeClassifier
from lidc_cad.nodules.labels import one_hot
from lidc_cad.nodules.outlines import Outline
from lidc_cad.sources import bundle
from lidc_cad.sources.pylidc_db import read_pylidc

ANGLES = np.radians([0, 45, 90, 135])
PROPERTIES = ("area", "area_convex", "perimeter", "axis_major_length", "extent", "intensity_std")
Race = tuple[str, Callable[[], object], Callable[[], object]]


def with_scikit_image(patch: np.ndarray, mask: np.ndarray) -> list:
    """Do the part of the work that scikit-image has functions for."""
    (region,) = regionprops(mask.astype(np.uint8), patch)
    values = [*(region[name] for name in PROPERTIES), perimeter(region.image_convex)]
    levels = np.where(mask, (patch - patch[mask].min()) // 25 + 1, 0).astype(np.uint8)[region.slice]
    matrix = feature.graycomatrix(levels, range(1, 6), ANGLES, levels.max() + 1, symmetric=True)
    values += [
        feature.graycoprops(matrix[1:, 1:], name)
        for name in ("contrast", "correlation", "entropy", "ASM")
    ]
    return values + [
        np.hypot(*filters.gabor(patch, f, a))[mask].mean() for f in (0.3, 0.4, 0.5) for a in ANGLES
    ]


def main() -> None:
    outlines = [Outline(annotation) for annotation in read_pylidc().annotations]
    rng = np.random.default_rng(0)
    masks = [np.pad(outline.masks[outline.z].pixels, 6) for outline in outlines[::30]]
    regions = [((rng.normal(-800, 80, mask.shape) + 700 * mask).round(), mask) for mask in masks]
    families = ["size", "shape", "intensity", "glcm", "gabor"]
    races: list[Race] = [
        (
            f"features without MRF, {len(regions)} LIDC outlines over noise; scikit-image",
            lambda: [measure(*region, families) for region in regions],
            lambda: [with_scikit_image(*region) for region in regions],
        )
    ]

    values = bundle.all_features("with_outline").to_numpy(float)
    for size in (800, 6000):
        X = values[:size]
        ratings = 3 + np.log(X[:, :1] / 100) + rng.normal(size=(size, 4))
        shares = one_hot(ratings.round().clip(1, 5), 5).mean(axis=1)
        races.append(tree_race(X, shares))

    rows = []
    for name, ours, theirs in races:
        times = [min(timeit.repeat(work, number=1, repeat=4)) for work in (ours, theirs)]
        rows.append([name, 1000 * times[0], 1000 * times[1], times[1] / times[0]])
    print(tabulate(rows, ["stage; peer", "ours, ms", "peer, ms", "ratio"], "pipe", floatfmt=".1f"))


def tree_race(X: np.ndarray, shares: np.ndarray) -> Race:
    cases, classes = shares.nonzero()
    peer = DecisionTreeClassifier(criterion="entropy", min_weight_fraction_leaf=4.5 / len(X))
    return (
        f"belief tree, {len(X):,} cases with simulated readers; scikit-learn on weighted copies",
        lambda: BeliefTreeClassifier().fit(X, shares),
        lambda: peer.fit(X[cases], classes, sample_weight=shares[cases, classes]),
    )


if __name__ == "__main__":
    main()
