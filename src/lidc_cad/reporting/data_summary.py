"""The spread of ratings and of features, over all annotations."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.core.scale import Scale, rating_name
from lidc_cad.features import FAMILIES
from lidc_cad.nodules.labels import vote_counts
from lidc_cad.reporting.palette import BLUE, GREY, PALETTE
from lidc_cad.reporting.style import PAGE_WIDTH, level_ticks, panels, styled
from lidc_cad.reporting.table import Table, number


def ratings_table(dataset: Dataset) -> Table:
    rows = []
    for scale in dataset.scales.values():
        counts = vote_counts(dataset.annotations, scale).to_numpy(int)
        panels = pd.DataFrame(counts[counts.sum(axis=1) > 1])
        unanimous = 100 * (panels.max(axis=1) == panels.sum(axis=1)).mean()
        totals = {f"n{rank}": total for rank, total in enumerate(counts.sum(axis=0), start=1)}
        rows.append({"rating": scale.name, **totals, "unanimous": unanimous})
    names = [f"n{rank + 1}" for rank in range(max(len(s.levels) for s in dataset.scales.values()))]
    data = pd.DataFrame(rows)[["rating", *names, "unanimous"]].astype(dict.fromkeys(names, "Int64"))
    shown = pd.DataFrame(
        {
            "Characteristic": data["rating"].map(rating_name),
            **{name[1:]: data[name].astype("string").fillna("-") for name in names},
            "Unanimous, %": [number(share, "percent") for share in data["unanimous"]],
        }
    )
    readers = "radiologists" if dataset.name == LIDC else "readers"
    kinds = {tuple(scale.labels) for scale in dataset.scales.values()}
    labels = max(kinds, key=len)
    if not all(each == labels[: len(each)] for each in kinds):  # each cell must name its level
        labels = tuple(f"Level {name[1:]}" for name in names)
        for at, scale in enumerate(dataset.scales.values()):
            for rank, label in enumerate(scale.labels, start=1):
                shown.iloc[at, rank] = f"{label}: {shown.iloc[at, rank]}"
    shown.columns = [shown.columns[0], *labels, shown.columns[-1]]
    note = (
        "Each reader counts once for a nodule. The last column is the share of the nodules with "
        "two or more readers on which all gave the same rating."
    )
    return Table(f"How often the {readers} gave each rating", data, shown, note)


@styled
def ratings_figure(table: Table, scales: Sequence[Scale]) -> Figure:
    figure, axes = panels(len(table.data), columns=min(len(scales), 3), height=1.4)
    for panel, scale, (_, row) in zip(axes, scales, table.data.iterrows(), strict=True):
        counts = row.drop(["rating", "unanimous"]).dropna().astype(int)
        levels = range(1, len(counts) + 1)
        panel.bar_label(panel.bar(levels, counts, color=BLUE), fontsize=6.5)
        agreement = f": {row['unanimous']:.1f}% unanimous" * pd.notna(row["unanimous"])
        panel.set(yticks=[], title=scale.title + agreement)
        level_ticks(panel, scale.labels)
        panel.margins(y=0.15)
        panel.spines["left"].set_visible(False)
    figure.suptitle("The spread of ratings")
    figure.supxlabel(
        "Rating. Bars count readers' votes; unanimity is among nodules with two or more readers."
    )
    return figure


def feature_statistics(features: pd.DataFrame) -> pd.DataFrame:
    return features.drop(columns="annotation_id").describe().T.reset_index(names="feature")


@styled
def features_figure(features: pd.DataFrame) -> Figure:
    """Draw every histogram on one pair of axes, as 63 of their own would take seconds."""
    values, columns, bins = features.drop(columns="annotation_id"), 7, 24
    rows = -(-values.shape[1] // columns)
    figure = Figure(figsize=(PAGE_WIDTH, 0.85 * rows + 0.6))
    axes = figure.add_subplot(xlim=(-0.05, columns), ylim=(rows, 0))
    axes.set_axis_off()
    shapes, colours = [], []
    for index, name in enumerate(values):
        top, left = divmod(index, columns)
        low, high = values[name].quantile([0.01, 0.99])
        counts, _ = np.histogram(values[name], bins, (low, high))
        x = left + np.linspace(0.04, 0.88, bins + 1).repeat(2)
        y = top + 0.8 - 0.44 * np.pad(counts.repeat(2), 1) / max(counts.max(), 1)
        family, _, feature = name.partition("_")
        shapes.append(np.column_stack([x, y]))
        colours.append(PALETTE[FAMILIES.index(family) % len(PALETTE)])
        axes.text(left + 0.04, top + 0.04, f"{family}\n{feature}", size=6, va="top")
        for at, end, side in ((x[0], low, "left"), (x[-1], high, "right")):
            label = f"{end:,.0f}" if abs(end) >= 100 else f"{end:.2g}"
            axes.text(at, top + 0.83, label, size=5.5, va="top", ha=side, color=GREY)
    axes.add_collection(PolyCollection(shapes, facecolors=colours, linewidths=0))
    figure.suptitle(f"The features of {len(values):,} annotations")
    figure.supxlabel("Each histogram runs from the 1st to the 99th percentile.")
    return figure
