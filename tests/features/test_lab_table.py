"""Our masks and features beside the table that the paper's lab computed on the same contours."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedKFold

from lidc_cad.core.records import Contour
from lidc_cad.evaluation.metrics import case_scores
from lidc_cad.features.measure import measure
from lidc_cad.io.dicom_pixels import read_hounsfield
from lidc_cad.io.folders import files_under
from lidc_cad.io.image_index import index_files
from lidc_cad.models import BeliefTreeClassifier
from lidc_cad.nodules.masks import slice_mask
from lidc_cad.nodules.window import window
from tests.manual import check_stated


@pytest.fixture(scope="module")
def both(shared, lidc_tree):
    lab = pd.read_csv(shared / "lidc/depaul-features.csv.xz")
    slices, _ = index_files(files_under(lidc_tree / "LIDC-IDRI"))
    paths = {entry.slice_uid: entry.path for entry in slices}
    ours = []
    for row in lab.itertuples():
        points = np.array(
            [point.split(";")[::-1] for point in row.coords.strip("|").split("|")], np.int16
        )
        top, left, mask = slice_mask([Contour(0.0, "", True, points)])
        mask = np.pad(mask, 8)
        path = paths.get(row.imageSOP_UID)
        image = read_hounsfield(path) if path else np.zeros((512, 512))
        # The lab took coordinates as counting from 1.
        ours.append(measure(window(image, (top - 9, left - 9), mask.shape, np.nan), mask))
    return pd.DataFrame(ours), lab


@pytest.mark.parametrize(
    ("ours", "theirs"),
    {
        "size_area": "Area",
        "size_major_axis": "MajorAxisLength",
        "size_minor_axis": "MinorAxisLength",
        "size_equivalent_diameter": "EquivDiameter",
        "shape_elongation": "Elongation",
        "shape_eccentricity": "Eccentricity",
        "shape_extent": "Extent",
    }.items(),
)
def test_equal_in_99_percent_of_rows(both, ours, theirs):
    assert np.isclose(both[0][ours], both[1][theirs], rtol=1e-6, atol=1e-6).mean() >= 0.99


def test_mean_intensity_differs_only_by_the_scanners_intercept(both):
    gap = (both[1]["MeanIntensity"] - both[0]["intensity_mean"]).to_numpy()
    assert np.isclose(gap[:, None], [0, 1000, 1024], rtol=0, atol=0.01).any(axis=1).mean() >= 0.85


def test_our_circularity_and_roughness_rank_contours_as_the_labs_perimeters_do(both):
    """The lab's own two columns do not follow its paper's formulas, so they are not used."""
    ours, lab = both
    theirs = {
        "shape_circularity": np.sqrt(4 * np.pi * lab["Area"]) / lab["Perimeter"],
        "shape_roughness": lab["Perimeter"] / lab["ConvexPerimeter"],
    }
    found = {name: ours[name].corr(values, method="spearman") for name, values in theirs.items()}
    assert found["shape_circularity"] > 0.9
    assert found["shape_roughness"] > 0.6  # a ratio near 1, so that how a perimeter is traced tells


@pytest.mark.slow
def test_the_labs_own_features_score_as_the_manual_says(both):
    ours, lab = both
    theirs = pd.concat([lab.loc[:, "Area":"Roughness"], lab.loc[:, "MinIntensity":]], axis=1)
    theirs = theirs.drop(columns=["SuperscribedDiameter", "SecondMoment", "Solidity"])
    votes = (lab.filter(regex=r"^Malignancy_\d").to_numpy()[..., None] == range(1, 6)).sum(axis=1)
    shares, lines = votes / votes.sum(axis=1, keepdims=True), []
    assert theirs.shape[1] == ours.shape[1] == 63
    for leaf in (5, 15, 30):
        cells = []
        for X in (ours.to_numpy(), theirs.to_numpy()):
            tree, held_out = BeliefTreeClassifier(min_samples_leaf=leaf), []
            for learnt, tested in RepeatedKFold(n_splits=10, n_repeats=5, random_state=0).split(X):
                predicted = tree.fit(X[learnt], shares[learnt]).predict_proba(X[tested])
                held_out.append(pd.DataFrame(case_scores(shares[tested], predicted, True)))
            seen = pd.DataFrame(case_scores(shares, tree.fit(X, shares).predict_proba(X), True))
            cells += (
                "{0.aucdt:.1f} / {0.accuracy:.1f}".format(each.mean())
                for each in (pd.concat(held_out), seen)
            )
        lines.append(f"| {leaf} | {' | '.join(cells)} |")
    check_stated("docs/methods.md", lines)
