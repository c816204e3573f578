"""A picture of each nodule beside its prediction."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.core.scale import shares_in
from lidc_cad.prediction.nodules import Nodule
from lidc_cad.prediction.saved import SavedModel
from lidc_cad.reporting.palette import BLUE, LUNG_WINDOW, ORANGE, RED
from lidc_cad.reporting.style import PAGE_WIDTH, level_ticks, short, styled


@styled
def picture(nodules: Sequence[Nodule], predictions: pd.DataFrame, model: SavedModel) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 2 * len(nodules) + 0.5))
    grid = figure.subplots(len(nodules), 3, squeeze=False)
    all_shares = predictions[shares_in(predictions)].to_numpy()
    for (image, bars, words), nodule, row, shares in zip(
        grid, nodules, predictions.itertuples(), all_shares, strict=False
    ):
        at, (low, high) = nodule.patch.largest_slice, LUNG_WINDOW
        window: dict = {"vmin": low, "vmax": high} if model.is_from_lidc else {}
        image.imshow(nodule.patch.pixels[at], cmap="gray", **window)
        image.contour(nodule.patch.mask[at], [0.5], colors=ORANGE, linewidths=1)
        who = short(row.patient[::-1], 22)[::-1]  # UIDs differ at their ends
        image.set(title=f"{who}, label {nodule.region.label}")
        image.set_axis_off()

        ratings = np.arange(1, len(shares) + 1)
        in_set = model.sets(shares[None], row.coverage)[0]
        colours = [BLUE if chosen else "#BBBBBB" for chosen in in_set]
        bars.bar_label(bars.bar(ratings, shares, color=colours), fmt="%.2f", fontsize=7)
        level_ticks(bars, model.scale.labels)
        bars.set(ylim=(0, 1.08), xlabel=model.scale.title, ylabel="Predicted share")
        bars.set_title(f"Blue: the {100 * row.coverage:g}% set")

        words.set_axis_off()
        words.set_title("Features that moved it most", loc="left")
        words.text(0, 0.97, row.drivers.replace("; ", "\n") or "none alone", va="top", size=7)
        words.text(0, 0, textwrap.fill(row.warnings, 42), va="bottom", size=6.5, color=RED)
    figure.suptitle(predictions["notice"].iloc[0])
    cut = f" The first {len(nodules)} of {len(predictions)} nodules." * (
        len(predictions) > len(nodules)
    )
    figure.supxlabel(f"Each largest slice. Ratings: {model.scale.meaning}.{cut}")
    return figure
