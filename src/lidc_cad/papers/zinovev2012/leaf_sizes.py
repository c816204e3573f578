"""The belief tree's scores against its leaf size, with the paper's four figures among them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.papers.zinovev2012 import published
from lidc_cad.reporting.palette import BLUE, RED
from lidc_cad.reporting.style import PAGE_WIDTH, styled
from lidc_cad.reporting.table import METRIC_NAMES, Table, number

_METRICS = ["aucdt", "accuracy"]
# Each of the paper's columns, and what of ours it is set against.
_READ_AS = {"cv": "training", "validation": "cv"}
_OURS = {"training": "on training data", "cv": "held out"}
_PAPER = published.TABLE_4.query("model == 'bdt'").set_index(["metric", "subset"])["paper"]


def leaf_sizes_table(scores: pd.DataFrame) -> Table:
    """`scores` has a row for each `leaf` size and `subset`, with each metric."""
    data = scores.pivot_table(_METRICS, "leaf", "subset")
    shown = pd.DataFrame({"Cases a leaf": data.index})
    for metric in _METRICS:
        for subset, words in _OURS.items():
            cells = [number(value, metric) for value in data[metric, subset]]
            shown[f"{METRIC_NAMES[metric]}, {words}"] = cells
    data = data.set_axis(["_".join(column) for column in data], axis=1).reset_index()
    note = "One repeat of the protocol. The score on training data is not a result."
    return Table("The belief tree against the least size of its leaves, %", data, shown, note)


def finding(scores: pd.DataFrame) -> str:
    """Say at which leaf size our four scores come nearest to the paper's."""
    data = scores.pivot_table(_METRICS, "leaf", "subset")
    gaps = pd.DataFrame(
        {key: (data[key[0], _READ_AS[key[1]]] - value).abs() for key, value in _PAPER.items()}
    ).max(axis=1)
    return (
        'If the paper\'s "training subset" was scored on training data, its four figures for the '
        f"belief tree lie nearest to a tree of {gaps.idxmin()} cases a leaf: all within "
        f"{np.ceil(gaps.min()):.0f} points, against {np.ceil(gaps.get(5, np.nan)):.0f} for its "
        "stated 5. A fit of this kind does not prove what was done."
    )


@styled
def leaf_sizes_figure(scores: pd.DataFrame) -> Figure:
    data, figure = scores.pivot_table(_METRICS, "leaf", "subset"), Figure(figsize=(PAGE_WIDTH, 3.0))
    for axes, metric in zip(figure.subplots(1, 2), _METRICS, strict=True):
        for theirs, name, line in (
            ("cv", '"training subset"', "--"),
            ("validation", "validation", "-"),
        ):
            ours = _READ_AS[theirs]
            look = {"color": BLUE, "ms": 4, "mfc": "white" if ours == "training" else BLUE}
            axes.plot(data[metric, ours], f"o{line}", label=f"Ours, {_OURS[ours]}", **look)
            axes.axhline(_PAPER[metric, theirs], color=RED, ls=line, lw=0.8, label=f"Paper, {name}")
        axes.set(xscale="log", xlabel="Least cases in a leaf", ylabel=f"{METRIC_NAMES[metric]}, %")
        axes.set_xticks(data.index, data.index)
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.suptitle("The belief tree's scores against its leaf size")
    return figure
