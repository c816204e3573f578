"""Warnings are rare on ordinary input, and mark the predictions that have moved."""

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import lidc_cad
from lidc_cad.core.patch import Patch
from lidc_cad.nodules.drawings import Region
from lidc_cad.prediction.model_file import SHIPPED, load_model
from lidc_cad.prediction.nodules import Nodule
from lidc_cad.prediction.report import predict_nodules
from tests.manual import check_stated, text


def test_clinicians_masks_in_cubes_seldom_get_a_warning(shared):
    folder = shared / "datasets/lung-tumours"
    rows = pd.read_csv(folder / "tumours.csv")[["image", "mask"]]
    table = lidc_cad.predict(rows.assign(patient=rows.index), images=folder, cores=1)
    assert (table["error"] == "").all()
    warned = (table["warnings"] != "").sum()
    assert f"{warned} of {len(rows)} clinicians' masks" in " ".join(text("docs/predict.md").split())


def resampled(side):
    def spoil(hu, mask, spacing):
        zoom = (1, spacing[1] / side, spacing[2] / side)
        hu, share = (
            ndimage.zoom(each, zoom, order=1, mode="nearest", grid_mode=True)
            for each in (np.nan_to_num(hu, nan=-1000), mask * 1.0)
        )
        return hu, share >= min(0.5, share.max()), (spacing[0], side, side)

    return spoil


def cropped(margin):
    def spoil(hu, mask, spacing):
        box = (..., *(slice(at.min() - margin, at.max() + margin + 1) for at in mask.nonzero()[1:]))
        return hu[box], mask[box], spacing

    return spoil


def on_one_slice(hu, mask, spacing):
    largest = np.arange(len(mask)) == mask.sum(axis=(1, 2)).argmax()
    return hu, mask & largest[:, None, None], spacing


INPUTS = {
    "As exported": lambda *patch: patch,
    "Cropped to 2 pixels around the mask": cropped(2),
    "Cropped to the mask": cropped(0),
    "Resampled to pixels of 1 mm": resampled(1),
    "Resampled to pixels of 1.5 mm": resampled(1.5),
    "The mask on its largest slice only": on_one_slice,
    "The mask 7 pixels off": lambda hu, mask, spacing: (hu, np.roll(mask, 5, (1, 2)), spacing),
}


def nodule(hu, mask, spacing):
    room = [(0, 0), (14, 14), (14, 14)]
    patch = Patch.of(np.pad(hu, room, constant_values=np.nan), np.pad(mask, room), spacing)
    return Nodule(Region(1, "", {}), patch)


@pytest.mark.slow
def test_warnings_are_as_the_manual_says(lidc_tree):
    data, model = lidc_cad.load(images=lidc_tree / "LIDC-IDRI"), load_model(SHIPPED)
    patches = [data.crop(key) for key in data.nodules.index[::10]]
    tables = {
        name: predict_nodules(
            model, [nodule(*spoil(each.pixels, each.masks[0], each.spacing)) for each in patches]
        )
        for name, spoil in INPUTS.items()
    }
    lines = []
    for name, table in tables.items():
        is_warned = table["warnings"] != ""
        shift = (table["mean_rating"] - tables["As exported"]["mean_rating"]).abs()
        means = (
            f"{part.mean():.2f}" if len(part) else "-"
            for part in (shift[is_warned], shift[~is_warned])
        )
        lines.append(f"| {name} | {is_warned.mean():.0%} | {' | '.join(means)} |")
    check_stated("docs/predict.md", lines)
    assert (tables["As exported"]["warnings"] != "").mean() < 0.07
