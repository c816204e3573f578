"""Outlining from a point: on made-up nodules, clinicians' tumours and LIDC."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from scipy import ndimage

import lidc_cad
from lidc_cad.core.patch import Patch
from lidc_cad.errors import InputError
from lidc_cad.evaluation.cohort import training_cohort
from lidc_cad.evaluation.fitting import fit
from lidc_cad.evaluation.metrics import rps
from lidc_cad.features import ALL_FAMILIES
from lidc_cad.nodules.drawings import Region
from lidc_cad.nodules.from_point import outline_at
from lidc_cad.prediction.edges import offset_weights
from lidc_cad.prediction.nodules import Nodule
from lidc_cad.prediction.report import model_inputs
from lidc_cad.settings.experiment import Experiment
from tests.manual import check_stated, text

SPACING, CENTRE = np.array([1.5, 0.7, 0.7]), np.array([20.0, 40, 40])
PLACES = (np.indices((40, 80, 80)).T - CENTRE).T * SPACING[:, None, None, None]
BALL = np.linalg.norm(PLACES, axis=0) <= 6
VESSEL, WALL = np.hypot(PLACES[0], PLACES[1] - 5) <= 1.8, PLACES[2] > 4


def dice(one, other):
    return 2 * (one & other).sum() / (one.sum() + other.sum())


def outlined(hu, spacing, place, diameter):
    try:
        return outline_at(hu, np.array(spacing, float), place, diameter)
    except InputError:
        return np.zeros(hu.shape, bool)


def lung_with(tissue, hu):
    noise = np.random.default_rng(0).normal(0, 25, tissue.shape)
    return ndimage.gaussian_filter(np.where(tissue, hu, -860.0), 0.6 / SPACING) + noise


@pytest.mark.parametrize("diameter", [None, 10.5, 14])
@pytest.mark.parametrize(
    ("hu", "beside"),
    [(30, None), (-620, None), (900, None), (30, VESSEL), (30, WALL)],
    ids=["solid", "ground glass", "calcified", "vessel", "wall"],
)
def test_each_kind_of_nodule_is_outlined_from_a_point_that_is_off(hu, beside, diameter):
    scan = lung_with(BALL if beside is None else BALL | beside, hu)
    mask = outline_at(scan, SPACING, CENTRE + np.array([0.7, -2, -1]), diameter)
    nodule = BALL & ~WALL if beside is WALL else BALL
    assert (mask & nodule).sum() > 0.95 * nodule.sum()
    assert not mask[np.linalg.norm(PLACES, axis=0) > 11].any()  # a vessel leaves a stub
    assert dice(mask, nodule) > 0.7  # the rim counts against it


@pytest.mark.parametrize("diameter", [None, 8, 20])
@pytest.mark.parametrize("place", [(20, 15, 15), (20, 15, 52), (20, 15, 72), (20, 25, 30)])
def test_lung_and_chest_wall_are_no_nodule(place, diameter):
    with pytest.raises(InputError):
        outline_at(lung_with(BALL | WALL, 30), SPACING, np.array(place, float), diameter)


def clicks(mask, spacing, diameter, rng):
    """A point and a diameter that are both a little off."""
    error = rng.normal(0, min(0.08 * diameter, 1.2), 3) / spacing
    return np.argwhere(mask).mean(axis=0) + error, diameter * rng.uniform(0.85, 1.15)


def test_dice_with_clinicians_masks_is_as_the_manual_says(shared):
    folder, rng, rows = shared / "datasets/lung-tumours", np.random.default_rng(0), []
    for row in pd.read_csv(folder / "tumours.csv").itertuples():
        hu, mask = (
            sitk.GetArrayFromImage(sitk.ReadImage(folder / f)) for f in (row.image, row.mask)
        )
        for _ in range(5):
            place, diameter = clicks(mask, 1, row.diameter_mm, rng)
            masks = (outlined(hu, (1, 1, 1), place, each) for each in (diameter, None))
            rows.append([row.Index % 2, *(dice(each, mask > 0) for each in masks)])
    table = pd.DataFrame(rows).set_index(0)
    assert table[1].mean() >= 0.76
    for part in (table.loc[0], table.loc[1], table):
        assert "| {:.2f} | {:.2f} |".format(*part.mean()) in text("docs/outlining.md")


@pytest.mark.slow
def test_lidcs_figures_are_as_the_manual_says(lidc, lidc_tree):
    families = list(ALL_FAMILIES)
    data, rng = (
        lidc_cad.load(images=lidc_tree / "LIDC-IDRI", features=families),
        np.random.default_rng(0),
    )
    ratings = data.annotations.groupby("nodule_id")
    texture, is_calcified = (
        ratings["texture"].median(),
        ratings["calcification"].agg(lambda c: (c < 6).mean() > 0.5),
    )
    kinds = pd.Series(
        np.select(
            [texture <= 2, texture < 4.5, is_calcified],
            ["Ground glass", "Part solid", "Calcified"],
            "Solid",
        ),
        texture.index,
    )
    rows, inputs = {}, {}
    for key, nodule in data.nodules.iterrows():
        patch = data.crop(key, margin=13)
        hu = np.pad(patch.pixels, [(2, 2), (0, 0), (0, 0)], constant_values=-1024)  # as in the tree
        masks = np.pad(patch.masks, [(0, 0), (2, 2), (0, 0), (0, 0)])
        place, diameter = clicks(
            masks.mean(axis=0) >= 0.5 if (masks.mean(axis=0) >= 0.5).any() else masks[0],
            patch.spacing,
            nodule["diameter_mm"],
            rng,
        )
        ours, alone = (outlined(hu, patch.spacing, place, each) for each in (diameter, None))
        if len(masks) > 1:
            with_readers = (np.mean([dice(each, mask) for mask in masks]) for each in (ours, alone))
            rows[key] = [nodule["dice"], *with_readers, 100 * (not ours.any())]
        if ours.any():
            found = Nodule(Region(1, "", {}), Patch.of(hu, ours, patch.spacing))
            inputs[key] = model_inputs(found, offset_weights(hu, ours))
    table = pd.DataFrame(rows).T
    lines = [
        "| {} | {:,} | {:.2f} | {:.2f} | {:.2f} | {:.0f}% |".format(kind, len(part), *part.mean())
        for kind, part in [*table.groupby(kinds[table.index]), ("All", table)]
    ]

    experiment = Experiment(cohort="all", features=families, models=["stack"])
    _, cases = training_cohort(lidc, experiment)
    X, scores = (
        pd.DataFrame(inputs).T.reindex(data.nodules.index)[cases.feature_names].to_numpy(),
        [],
    )
    for fold in range(5):
        is_out = (data.folds["fold"] % 5 == fold).to_numpy()
        model, tested = (
            fit(experiment.lead_model, cases, ~is_out, 0),
            is_out & np.isfinite(X).all(axis=1),
        )
        scores.append(
            [
                rps(cases.nodules.shares[tested], model.predict(each[tested]))
                for each in (X, cases.nodules.X)
            ]
        )
    lines.append("{:.4f} from the point, against {:.4f}".format(*np.hstack(scores).mean(axis=1)))
    lines.append(f"{len(inputs):,} of the {len(data.nodules):,}")
    check_stated("docs/outlining.md", lines)


@pytest.mark.parametrize("point", [(-56, -86, -115), (56, -86, -115), (0, -90, -115)])
def test_the_air_around_the_body_is_no_lung(original_downloads, point):
    scan = next(original_downloads.glob("*/*/*0001/*/*-NA-03192"))
    rows = pd.DataFrame(
        [(*point, None), (*point, 24), (56, 86, -115, None)], columns=[*"xyz", "diameter_mm"]
    )
    errors = lidc_cad.predict(rows.assign(image=scan), cores=1)["error"]
    assert errors.str.contains("no nodule").tolist() == [True, True, False]
