"""A small tree on one page, in a radiologist's words, and how stable its cuts are."""

from collections.abc import Mapping, Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from lidc_cad.core.scale import Scale
from lidc_cad.evaluation.cut_stability import ALIKE
from lidc_cad.features.plain_names import PlainName
from lidc_cad.models.tree import LEAF, Tree
from lidc_cad.reporting.palette import GREY, MODEL
from lidc_cad.reporting.style import PAGE_WIDTH, short, styled
from lidc_cad.reporting.table import Table

TYPICAL = 3  # nodules drawn for each leaf
# The page's columns, in inches from its left edge, and the height of a leaf's row.
_BARS, _MEAN, _COUNT, _OUTLINES, _ROW = (3.45, 4.75), 5.03, 5.52, 5.66, 0.42
_LINE, _INDENT = 0.125, 0.16

Outline = Sequence[np.ndarray]  # a nodule's (points, 2) lines on one slice, as x and y


@styled
def readable_figure(
    tree: Tree,
    names: Sequence[PlainName],
    scale: Scale,
    outlines: Mapping[int, Sequence[Outline]],
    unit: str,
) -> Figure:
    """Draw the tree as indented questions, with a row for each leaf. `outlines` are by leaf."""
    cuts = int((tree.feature != LEAF).sum())
    height = (cuts + 1) * _ROW + max(cuts - 1, 0) * _LINE + 1.25
    figure = Figure(figsize=(PAGE_WIDTH, height))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, PAGE_WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    lines = [line for each in outlines.values() for outline in each for line in outline]
    widest = max((np.ptp(line, axis=0).max() for line in lines), default=1) or 1
    zoom = 0.9 * _ROW / widest

    def branch(node: int, depth: int, top: float, words: str) -> tuple[float, float]:
        """Draw a node and all below it. Return the height of its own line, and where it ends."""
        x, is_leaf = 0.15 + _INDENT * depth, tree.feature[node] == LEAF
        y, bottom = (top + _ROW / 2, top + _ROW) if is_leaf else (top + _LINE / 2, top + _LINE)
        wrapped = fill(words, int((_BARS[0] - x) * 17)) if is_leaf else words
        axes.text(x, y, wrapped, va="center", size=7.5)
        if is_leaf:
            _leaf(axes, top, tree.shares[node], tree.cases[node], scale)
            _outlines(axes, y, outlines[node], zoom)
            return y, bottom
        name, bottom = names[tree.feature[node]], bottom if node else top
        for child, sign in ((tree.left[node], "≤"), (tree.right[node], ">")):
            answer = f"{name.words} {sign} {name.amount(tree.threshold[node], 12)}"
            end, bottom = branch(child, depth + 1, bottom, answer[0].upper() + answer[1:])
            across = [x + 0.04, x + 0.04, x + _INDENT - 0.03]
            axes.plot(across, [y + 0.07 if node else top, end, end], color=GREY, linewidth=0.6)
        return y, bottom

    axes.text(
        0.15,
        0.25,
        f"{scale.title}: a tree of {f'{cuts + 1} leaves' if cuts else 'one leaf'}",
        size=9,
        weight="bold",
    )
    _headings(axes, scale)
    _, bottom = branch(0, 0, 0.85, "" if cuts else "All nodules")
    length = float(f"{widest / 2:.0g}")
    right = PAGE_WIDTH - 0.15
    axes.plot([right - length * zoom, right], [bottom + 0.12] * 2, color="black", linewidth=1)
    axes.text(
        right - length * zoom - 0.05,
        bottom + 0.12,
        f"{length:g} {unit}",
        ha="right",
        va="center",
        size=7,
    )
    note = "Follow the branches that hold for a nodule. Bars give the predicted shares, in %."
    axes.text(0.15, bottom + 0.12, note, va="center", size=7, color=GREY)
    return figure


def _places(scale: Scale) -> tuple[np.ndarray, float]:
    edges, width = np.linspace(*_BARS, len(scale.levels) + 1, retstep=True)
    return edges[:-1] + width / 2, float(width)


def _headings(axes: Axes, scale: Scale) -> None:
    places, width = _places(scale)
    is_crowded = max(map(len, scale.labels)) * 0.06 > width
    for x, label in zip(places, scale.labels, strict=True):
        size, turn = min(7, 70 * width), 90 * is_crowded
        axes.text(x, 0.8, short(label, 12), ha="center", va="bottom", size=size, rotation=turn)
    titles = {_COUNT - 0.12: "Nodules", _OUTLINES + 0.63: "Typical ones"}
    titles |= {_MEAN - 0.08: "Mean"} if scale.ordered else {}
    titles |= {} if is_crowded else {sum(_BARS) / 2: f"{scale.title}\n"}
    for x, title in titles.items():
        axes.text(x, 0.8, title, ha="center", va="bottom", size=7, weight="bold")


def _leaf(axes: Axes, top: float, shares: np.ndarray, cases: int, scale: Scale) -> None:
    (places, width), base = _places(scale), top + _ROW - 0.04
    axes.axhspan(
        top + 0.01,
        top + _ROW - 0.01,
        (_BARS[0] - 0.08) / PAGE_WIDTH,
        0.995,
        color="#F4F4F4",
        lw=0,
        zorder=0,
    )
    heights = shares * (_ROW - 0.14)
    axes.bar(places, -heights, 0.8 * width, base, color=MODEL)
    axes.plot(_BARS, [base, base], color=GREY, linewidth=0.4)
    for x, share, height in zip(places, shares, heights, strict=True):
        if share >= 0.05:
            axes.text(
                x, base - height - 0.02, f"{100 * share:.0f}", ha="center", size=min(6, 60 * width)
            )
    numbers = {_COUNT: f"{cases:,}"}
    numbers |= {_MEAN: f"{shares @ scale.values:.1f}"} if scale.ordered else {}
    for x, text in numbers.items():
        axes.text(x, top + _ROW / 2, text, ha="right", va="center", size=7.5)


def _outlines(axes: Axes, y: float, outlines: Sequence[Outline], zoom: float) -> None:
    for at, outline in enumerate(outlines):
        points = np.vstack(outline)
        middle, place = (
            (points.min(axis=0) + points.max(axis=0)) / 2,
            (_OUTLINES + 0.43 * at + 0.2, y),
        )
        lines = [(line - middle) * zoom + place for line in outline]
        axes.add_collection(
            PolyCollection(lines, facecolor="#DDDDDD", edgecolor="black", linewidth=0.4)
        )


def cuts_table(
    rows: pd.DataFrame,
    features: Sequence[str],
    names: Sequence[PlainName],
    model: str,
    resamples: int,
) -> Table:
    """`rows` come from `cut_stability`."""
    own = [names[at] for at in rows["feature"]]
    pairs = list(zip(own, rows.itertuples(), strict=True))
    shown = pd.DataFrame(
        {
            "Cut": [f"{name.words} at {name.amount(row.threshold, 12)}" for name, row in pairs],
            "Nodules": rows["nodules"].map("{:,}".format),
            "Found again, %": rows["any_feature"].map("{:.0f}".format),
            "On the same feature, %": rows["same_feature"].map("{:.0f}".format),
            "Its range there": [
                f"{name.amount(row.lowest, 12)} to {name.amount(row.highest, 12)}"
                if row.same_feature
                else "-"
                for name, row in pairs
            ],
        }
    )
    note = (
        f"The tree was fitted again on {resamples} random halves of the patients. A cut is found "
        "again if some cut of the new tree sorts its nodules alike, with a correlation of at least "
        f"{ALIKE}. Related features, such as diameter and area, often stand in for each other. "
        "The cuts are in the order of the figure."
    )
    data = rows.assign(feature=[features[at] for at in rows["feature"]])
    return Table(f"How stable the cuts of {model} are", data, shown, note, empty="It has no cuts.")
