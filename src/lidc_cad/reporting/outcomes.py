"""The table and figure of models, readers and size against an outcome."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lidc_cad.evaluation import roc
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.outcomes import READERS, SIZE, Suspicions
from lidc_cad.reporting import palette
from lidc_cad.reporting.comparisons import FEW
from lidc_cad.reporting.style import PAGE_WIDTH, styled
from lidc_cad.reporting.table import INTERVALS, SUBSET_NAMES, Table, once, with_interval

_LOOKS = ((palette.MODEL, "-"), (palette.READERS, "--"), (palette.GREEN, "-."))


def outcome_table(rows: pd.DataFrame, positive: str, readers_gave: str) -> Table:
    """`rows` has the `areas` of each `subset`. `readers_gave` names the readers' rating."""
    cells = rows.assign(metric="auc")
    shown = once(rows[["subset", "source"]].replace({"subset": SUBSET_NAMES})).rename(
        columns=str.capitalize
    )
    shown["Positive / negative"] = [
        f"{row.positive:,} / {row.negative:,}" for row in rows.itertuples()
    ]
    shown["AUC"] = with_interval(cells, "auc")
    for rival in (name for name in (READERS, SIZE) if f"less_{name}" in rows):
        shown[f"Less {rival}"] = with_interval(cells, f"less_{rival}", signed=True)
    readers = f", the readers by their mean {readers_gave}" * bool(readers_gave)
    note = (
        f"Models never saw the nodule. They are scored by their mean predicted level{readers}, and "
        "size by the equivalent diameter. Higher is taken as more suspicious. A model's AUC is "
        "averaged over the repeats, and pooling folds moves the prior's off 0.5. Differences are "
        f"paired, and the CSV has their p values. {INTERVALS} {FEW}"
    )
    return Table(f"AUC for the outcome {positive}", rows, shown, note)


@styled
def outcome_figure(parts: Mapping[str, Suspicions], model: str, seed: int) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH if len(parts) > 1 else 4, 3.9))
    for axes, (subset, cases) in zip(
        figure.subplots(1, len(parts), squeeze=False)[0], parts.items(), strict=True
    ):
        first = {
            name: cases.scores[name][0] for name in (model, READERS, SIZE) if name in cases.scores
        }
        roc_panel(
            axes, cases.patients, cases.positive, {**dict.fromkeys((model, READERS)), **first}, seed
        )
        axes.set_title(
            f"{SUBSET_NAMES.get(subset, subset).capitalize()}, n = {len(cases.positive):,}"
        )
    figure.suptitle("ROC against the outcome, with pointwise 95% bands")
    return figure


def roc_panel(
    axes: Axes,
    patients: pd.Series,
    positive: np.ndarray,
    scores: Mapping[str, np.ndarray | None],
    seed: int,
) -> None:
    """Draw the ROC curves of a model, the readers and size, which `scores` has in that order."""
    weights = Bootstrap(patients, seed).weights(patients)
    axes.plot([0, 1], [0, 1], color="black", linewidth=0.6)
    for (source, values), (colour, line) in zip(scores.items(), _LOOKS, strict=True):
        if values is None or len(set(positive[rows := np.isfinite(values)])) < 2:
            continue
        false, true, low, high = roc.band(positive[rows], values[rows], weights[:, rows])
        axes.plot([0, *false], [0, *true], line, color=colour, label=source)
        axes.fill_between(false, low, high, color=colour, alpha=0.1, lw=0)
    axes.set(xlabel="False positive rate", ylabel="Sensitivity", aspect="equal")
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01))
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower right")
