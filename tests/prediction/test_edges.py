"""Masks that are drawn one pixel tighter than LIDC's get nearly the same prediction."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import lidc_cad
from lidc_cad.core.patch import Patch
from lidc_cad.evaluation.metrics import case_scores
from lidc_cad.features import FAMILIES, FAMILIES_3D
from lidc_cad.models import StackedClassifier
from lidc_cad.nodules.drawings import Region
from lidc_cad.prediction.edges import offset_weights
from lidc_cad.prediction.model_file import load_model
from lidc_cad.prediction.nodules import Nodule
from lidc_cad.prediction.outline_check import is_dab
from lidc_cad.prediction.report import model_inputs, predict_nodules
from tests import scans
from tests.manual import text

RATINGS = np.arange(1, 6)
REGION = Region(1, "", {})
ROOM = [(0, 0), (3, 3), (3, 3)]


def inputs(nodules, placed=True):
    rows = (
        model_inputs(n, offset_weights(n.patch.pixels, n.patch.mask) if placed else {0: 1})
        for n in nodules
    )
    return pd.DataFrame(rows)


def drawn_and_tight(lidc_tree, every):
    """Give the cohort, and each nodule's largest outline with and without the drawn line."""
    data = lidc_cad.load(images=lidc_tree / "LIDC-IDRI", features=[*FAMILIES, *FAMILIES_3D])
    pairs = []
    for key, row in data.nodules[::every].iterrows():
        mask = data.masks(key)[
            data.readers(key).index(data.annotations["reader"][row["annotation_id"]])
        ]
        spanned = np.flatnonzero(mask.any(axis=(1, 2)))
        own = slice(spanned[0], spanned[-1] + 1)
        hu = np.pad(data.patch(key)[own], ROOM, constant_values=np.nan)
        drawn = Nodule(REGION, Patch.of(hu, np.pad(mask[own], ROOM), data.spacing(key)))
        pairs.append((drawn, drawn.moved(-1)))
    return data, *zip(*pairs, strict=True)


def shift(drawn, tight, placed=True):
    model = load_model()
    one, other = (
        model.fitted.predict(inputs(each, placed)[model.feature_names].to_numpy())
        for each in (drawn, tight)
    )
    return ((other - one) @ RATINGS).mean()


def test_a_tighter_mask_hardly_moves_the_shipped_model(lidc_tree):
    _, drawn, tight = drawn_and_tight(lidc_tree, every=25)
    assert abs(shift(drawn, tight)) <= 0.04
    assert shift(drawn, tight, placed=False) < -0.1


def test_nor_does_it_on_clinicians_masks_of_other_tumours(shared):
    drawn = []
    for path in sorted((shared / "datasets/lung-tumours").glob("*mask*")):
        hu, mask = (
            sitk.GetArrayFromImage(sitk.ReadImage(str(path).replace("_mask", name)))
            for name in ("", "_mask")
        )
        drawn.append(Nodule(REGION, Patch.of(hu.astype(float), mask > 0, (1, 1, 1))))
    assert len(drawn) == 34
    assert abs(shift(drawn, [each.moved(-1) for each in drawn])) <= 0.04


def test_the_table_has_the_users_own_features_and_each_model_its_own_convention():
    made, model = scans.scan(), load_model()
    tight = Nodule(
        REGION, Patch.of(made.hu.astype(float), made.distances < scans.RADIUS, (2, 0.7, 0.7))
    )
    row = predict_nodules(model, [tight]).iloc[0]
    assert row["size_area"] == tight.patch.mask.sum(axis=(1, 2)).max()
    assert row["edge_offset"] == pytest.approx(1, abs=0.5)

    with_line, without = (
        model_inputs(tight, {1: 1}, with_outline) for with_outline in (True, False)
    )
    assert with_line["size_area"] > without["size_area"] == row["size_area"]
    assert with_line["size3d_volume"] == without["size3d_volume"] > row["size3d_volume"]


def test_in_a_flat_image_the_mask_stays():
    assert offset_weights(np.zeros((1, 11, 11)), np.pad(np.ones((1, 5, 5), bool), ROOM)) == {0: 1}


@pytest.mark.slow
def test_the_out_of_fold_scores_in_the_manual(lidc_tree):
    data, drawn, tight = drawn_and_tight(lidc_tree, every=1)
    for each in (nodule.patch for nodule in (*drawn, *tight)):
        assert not is_dab(each.pixels[each.largest_slice], each.mask[each.largest_slice])
    X, y, folds = data.features.to_numpy(), data.labels.to_numpy(), data.folds["fold"].to_numpy()
    given = [
        inputs(each, placed)[data.features.columns].to_numpy()
        for placed in (False, True)
        for each in (drawn, tight)
    ]
    predicted = np.zeros((4, *y.shape))
    for tested in (folds == fold for fold in range(1, 11)):
        low, span = X[~tested].min(axis=0), np.ptp(X[~tested], axis=0)
        model = StackedClassifier(random_state=2013)
        model.fit((X[~tested] - low) / span, y[~tested], data.folds["patient_id"][~tested])
        predicted[:, tested] = [model.predict_proba((rows[tested] - low) / span) for rows in given]

    shown = []
    for pair in (predicted[:2], predicted[2:]):
        scores = [case_scores(y, each, True)["rps"].mean() for each in pair]
        moved, changed = (
            ((pair[1] - pair[0]) @ RATINGS).mean(),
            np.diff(pair.argmax(axis=2), axis=0) != 0,
        )
        shown.append(f"| {scores[0]:.4f} | {scores[1]:.4f} | {moved:+.3f} | {changed.mean():.0%} |")
    assert (scores[0] <= 0.0505, scores[1] <= 0.0510, abs(moved) <= 0.04) == (True,) * 3, shown
    assert all(row in text("docs/predict.md") for row in shown), shown
