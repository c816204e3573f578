"""Trees as a figure, as rules, and as data for the report."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.evaluation.training_set import TrainingSet
from lidc_cad.features.plain_names import PlainName
from lidc_cad.models.tree import LEAF, Tree
from lidc_cad.reporting.palette import GREY, MODEL
from lidc_cad.reporting.style import PAGE_WIDTH, level_ticks, styled

_LEVELS = 3
SAVED = -1  # in place of a fold, for the tree that was fitted on the whole cohort


@styled
def tree_figure(
    tree: Tree,
    feature_names: Sequence[str],
    model: str,
    labels: Sequence[str],
    flags: Collection[str] = (),
) -> Figure:
    """Draw a tree's top three levels. `labels` name its classes.

    `flags` are the features whose names say what a value of 0 means.
    """
    figure = Figure(figsize=(PAGE_WIDTH, 4.6))
    axes = figure.add_subplot(xlim=(0, 1), ylim=(_LEVELS - 0.18, -0.02))
    axes.set_axis_off()
    pending = [(0, 0, 0.5)]
    for node, depth, x in pending:
        is_leaf = tree.feature[node] == LEAF
        name = feature_names[tree.feature[node]]
        test = (
            "leaf" if is_leaf else name if name in flags else f"{name} ≤ {tree.threshold[node]:.4g}"
        )
        axes.text(x, depth + 0.02, f"{tree.cases[node]:,} cases", ha="center", va="top", color=GREY)
        box = {"boxstyle": "round,pad=0.3", "fc": "#E5F1F8", "ec": MODEL, "lw": 0.6}
        axes.text(
            x, depth + 0.7, test, ha="center", va="center", size=7, bbox=None if is_leaf else box
        )

        bars = axes.inset_axes((x - 0.09, depth + 0.12, 0.18, 0.38), transform=axes.transData)
        levels = range(1, tree.counts.shape[1] + 1)
        bars.bar_label(
            bars.bar(levels, tree.shares[node], color=MODEL),
            fmt="%.2f",
            fontsize=min(30 / len(levels), 7),
        )
        level_ticks(bars, labels)
        bars.set(yticks=[], ylim=(0, 1.25 * tree.shares[:7].max()), facecolor="none")
        bars.tick_params(length=0, labelsize=6.5, pad=2)
        bars.spines["left"].set_visible(False)

        if not is_leaf and depth + 1 < _LEVELS:
            for child, side, answer in ((tree.left[node], -1, "yes"), (tree.right[node], 1, "no")):
                target = x + side * 0.25 / 2**depth
                axes.plot([x, target], [depth + 0.77, depth + 0.99], color=GREY, linewidth=0.8)
                middle = (x + target) / 2
                axes.text(
                    middle,
                    depth + 0.88,
                    answer,
                    ha="center",
                    va="center",
                    size=7,
                    backgroundcolor="white",
                )
                pending.append((child, depth + 1, target))
    figure.suptitle(f"The top three levels of {model}")
    figure.supxlabel("Bars give the distribution that each node predicts.")
    return figure


def rules_text(trees: Mapping[str, Tree], feature_names: Sequence[str]) -> str:
    return "\n".join(
        f"# {name}\n" + "\n".join(t.rules(feature_names)) + "\n" for name, t in trees.items()
    )


def importances(trees: Mapping[str, Tree], feature_names: Sequence[str]) -> pd.DataFrame:
    shares = {name: tree.importances(len(feature_names)) for name, tree in trees.items()}
    return pd.DataFrame(shares, feature_names).reset_index(names="feature", allow_duplicates=True)


def explorable_trees(
    trees: Mapping[int, Tree], data: TrainingSet, folds: np.ndarray, names: Sequence[PlainName]
) -> dict[str, Any]:
    """Return each fold's tree and, by nodule, its leaf in each of them.

    `values` are those of the features on a nodule's path, in the tree that never saw it.
    `names` has each feature's words and unit.
    """
    ids, values = data.nodules.ids["nodule_id"], {}
    for key, row, fold in zip(ids, data.nodules.X, folds.tolist(), strict=True):
        if tree := trees.get(fold):
            values[key] = _digits(row[tree.feature[tree.path(row)[:-1]]])
    reached = np.transpose([tree.leaves(data.nodules.X) for tree in trees.values()]).tolist()
    listed = {
        fold: {
            **{
                name: getattr(tree, name).tolist() for name in ("feature", "left", "right", "cases")
            },
            "threshold": _digits(tree.threshold * (tree.feature != LEAF)),
            "shares": tree.shares.round(2).tolist(),
        }
        for fold, tree in trees.items()
    }
    return {
        "features": names,
        "trees": listed,
        "values": values,
        "leaves": dict(zip(ids, reached, strict=True)),
    }


def _digits(values: np.ndarray) -> list[float]:
    return [float(f"{value:.5g}") for value in values.tolist()]
