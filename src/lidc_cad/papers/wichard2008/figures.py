"""The tournament's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lidc_cad.evaluation import roc
from lidc_cad.evaluation.stability import distinct
from lidc_cad.models import BeliefTreeClassifier
from lidc_cad.papers.wichard2008.protocol import BinaryCases
from lidc_cad.papers.wichard2008.scores import mean_curve
from lidc_cad.reporting.palette import BLUE, ORANGE
from lidc_cad.reporting.style import PAGE_WIDTH, intervals, looks, short, styled
from lidc_cad.reporting.trees import tree_figure
from lidc_cad.settings.model_classes import MIXED

_MOST_FEATURES = 5


@styled
def scatter_matrix(cases: BinaryCases) -> Figure:
    """Of many features, show those that best separate the classes, and do not repeat each other."""
    values, title = cases.values.select_dtypes("float"), "The features, by class"
    if values.shape[1] > _MOST_FEATURES:
        filled = values.fillna(values.median()).to_numpy()
        areas = [roc.auc(cases.positive, x, np.ones((1, len(x))))[0] for x in filled.T]
        order = np.argsort(-np.abs(np.subtract(areas, 0.5)), kind="stable")
        values = values.iloc[:, distinct(filled, order, 0.9)[:_MOST_FEATURES]]
        title = "The distinct features that best separate the classes"
    figure = Figure(figsize=(PAGE_WIDTH, PAGE_WIDTH if values.shape[1] else 1))
    figure.suptitle(title if values.shape[1] else "There are no features that are numbers")
    if not values.shape[1]:
        return figure

    # A few extreme values would squeeze all others into a corner.
    values = values.clip(
        values.quantile(0.005, interpolation="lower"),
        values.quantile(0.995, interpolation="higher"),
        axis=1,
    )
    sides = [(values[~cases.positive], BLUE, "o"), (values[cases.positive], ORANGE, "^")]
    grid = figure.subplots(values.shape[1], values.shape[1], sharex="col", squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        x, y = values.columns[[column, row]]
        for side, colour, marker in sides:
            if row == column:
                edges = np.histogram_bin_edges(values[x].dropna(), 20)
                axes.hist(side[x].dropna(), edges, histtype="step", color=colour)
            else:
                axes.plot(
                    side[x], side[y], marker, color=colour, ms=2, mew=0, alpha=0.5, rasterized=True
                )
        axes.set(xlabel=short(x) * (row == len(grid) - 1), ylabel=short(y) * (column == 0))
        axes.tick_params(labelsize=6, left=row != column, labelleft=row != column)
    keys = [Line2D([], [], color=colour, marker=marker, ls="") for _, colour, marker in sides]
    note = "Histograms are on the diagonal. The outer 0.5% of values are drawn at the edge."
    figure.legend(
        keys,
        [f" {short(c)}" for c in cases.classes],
        loc="outside lower center",
        ncols=2,
        title=note,
    )
    return figure


@styled
def roc_figure(predictions: pd.DataFrame, scores: pd.DataFrame) -> Figure:
    figure, grid = Figure(figsize=(PAGE_WIDTH, 3.9)), np.linspace(0, 1, 201)
    areas = scores.set_index(["training", "model"])["auc_mean"]
    trainings = predictions.groupby("training", sort=False)
    for axes, (training, part) in zip(figure.subplots(1, 2, sharey=True), trainings, strict=True):
        models = dict(iter(part.groupby("model", sort=False)))
        for (model, rows), look in zip(models.items(), looks(models), strict=True):
            look = {"color": "black", "lw": 1.4} if model == MIXED else {**look, "lw": 0.9}
            label = f"{model} {areas[training, model]:.3f}"
            axes.plot([0, *grid], [0, *mean_curve(rows, grid)], label=label, **look)
        axes.plot([0, 1], [0, 1], color="#DDDDDD", linewidth=0.6, zorder=0)
        axes.set(title=f"{training.capitalize()} training", xlabel="1 - specificity")
        axes.set(xlim=(0, 1), ylim=(0, 1.01))
        axes.legend(loc="lower right", fontsize=7, title="AUC")
    figure.axes[0].set_ylabel("Sensitivity")
    figure.suptitle("Held-out ROC curves, averaged over the repeats")
    return figure


@styled
def winners_figure(winners: pd.DataFrame, scores: pd.DataFrame) -> Figure:
    rows = scores.merge(winners, how="left").rename(columns={"auc_mean": "auc"})[::-1]
    figure = Figure(figsize=(PAGE_WIDTH, 0.19 * len(rows) + 1.4))
    grid = figure.subplots(2, 2, sharex="col", sharey="row")[::-1]
    for (areas, wins), (training, part) in zip(
        grid, rows.groupby("training", sort=False), strict=True
    ):
        intervals(areas, part, "auc", part["model"])
        areas.set_ylabel(f"{training.capitalize()}\ntraining")  # one line outgrows a few models
        wins.barh(np.arange(len(part)), 100 * part["share"].fillna(0), color=BLUE)
    grid[0, 0].set_xlabel("Held-out AUC, with 95% interval")
    grid[0, 1].set_xlabel("The mixed ensemble's rounds won, %")
    figure.suptitle("Which classes score best, and which won")
    return figure


def drawn_tree(cases: BinaryCases, training: np.ndarray) -> Figure:
    """Draw an entropy tree, with thresholds in the table's own units."""
    values = cases.values.iloc[training]
    values = (
        pd.get_dummies(values, prefix_sep=" is not ")
        .fillna(values.median(numeric_only=True))
        .fillna(0)
    )
    tree = BeliefTreeClassifier(min_samples_leaf=max(len(values) // 20, 2))
    tree.fit(values.to_numpy(float), cases.positive[training])
    names, classes = (
        [short(name, 34) for name in values],
        [short(name, 12) for name in cases.classes],
    )
    flags = [shown for name, shown in zip(values, names, strict=True) if name not in cases.values]
    return tree_figure(
        tree.tree_, names, "a tree on the first repeat's training data", classes, flags
    )
