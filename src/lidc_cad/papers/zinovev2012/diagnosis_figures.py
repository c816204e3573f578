"""Figures 6 and 7: the readers' and the model's distributions for the diagnosed nodules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from lidc_cad.core.scale import share_columns
from lidc_cad.reporting.palette import MODEL, READERS
from lidc_cad.reporting.style import PAGE_WIDTH, styled

_BAR = 0.55  # the height of a probability of 1, in rows of nodules


@styled
def paired_bars_figure(diagnosed: pd.DataFrame, classes: Sequence[str], model: str) -> Figure:
    """Draw every nodule on one pair of axes, as dozens of their own would take seconds."""
    rows = diagnosed[diagnosed["diagnosis"].isin(classes)].sort_values("diagnosis", kind="stable")
    columns, shares, places = 6, share_columns(5), 0.1 + 0.17 * np.arange(5)
    lines = max(-(-len(rows) // columns), 1)
    figure = Figure(figsize=(PAGE_WIDTH, 1.1 * lines + 0.8))
    axes = figure.add_subplot(xlim=(-0.22, columns), ylim=(lines, 0))
    axes.set_axis_off()
    small: dict = {"size": 6.5, "ha": "center", "va": "top"}
    bars: dict[str, list] = {"readers_": [], "": []}
    frames = []
    for index, (_, row) in enumerate(rows.iterrows()):
        top, left = divmod(index, columns)
        floor = top + 0.85
        axes.text(left + 0.44, top + 0.04, f"{row['patient_id']}\n{row['finding']}", **small)
        frames.append([(left, floor - _BAR), (left, floor), (left + 0.88, floor)])
        for rating, x in enumerate(left + places):
            axes.text(x, floor + 0.03, str(rating + 1), **small)
            for prefix, side in (("readers_", x - 0.065), ("", x + 0.065)):
                peak = floor - _BAR * row[prefix + shares[rating]]
                bars[prefix].append([(x, floor), (side, floor), (side, peak), (x, peak)])
        for share in (0, 0.5, 1) if not left else ():
            axes.text(-0.03, floor - _BAR * share, f"{share:g}", size=6.5, ha="right", va="center")
    for shapes, colour, label in zip(
        bars.values(), (READERS, MODEL), ("Radiologists", f"Predicted by {model}"), strict=True
    ):
        axes.add_collection(PolyCollection(shapes, facecolors=colour, linewidths=0, label=label))
    axes.add_collection(LineCollection(frames, colors="black", linewidths=0.6))
    title = "Probability (up) of each malignancy rating (across)" if frames else "There are none."
    figure.legend(loc="outside lower center", ncols=2, title=title)
    figure.suptitle(f"Nodules diagnosed as {' or '.join(classes)}")
    return figure
