"""Figures 1 and 4: what the models predict, beside what the readers said."""

import numpy as np
from matplotlib.figure import Figure

from lidc_cad.core.predictions import Predictions
from lidc_cad.reporting.palette import GREY, MODEL, READERS
from lidc_cad.reporting.style import level_ticks, looks, styled


@styled
def distributions_figure(predictions: Predictions) -> Figure:
    """Figure 1. `predictions` are one model's, of one nodule."""
    readers, predicted = predictions.truth.mean(axis=0), predictions.predicted.mean(axis=0)
    model, patient, nodule = predictions.table.iloc[0][["model", "patient_id", "nodule_id"]]
    figure = Figure(figsize=(4.6, 3.2))
    axes = figure.add_subplot()
    levels = np.arange(1, len(readers) + 1)
    # Lines join ordered ratings only.
    solid, dashed = ("-", "--") if predictions.scale.ordered else ("", "")
    axes.fill_between(levels, readers, predicted, color=GREY, alpha=0.15, lw=0, visible=bool(solid))
    axes.plot(levels, readers, f"o{solid}", color=READERS, label="Assigned", clip_on=False)
    label = f"Predicted by {model}, held out"
    axes.plot(levels, predicted, f"s{dashed}", color=MODEL, label=label, ms=4, clip_on=False)
    level_ticks(axes, predictions.scale.labels)
    axes.set(ylim=(0, 1), ylabel="Probability", title=f"Patient {patient}, nodule {nodule}")
    axes.set_xlabel(predictions.scale.title)
    axes.legend()
    figure.suptitle("One nodule's assigned and predicted distributions")
    return figure


@styled
def distance_curves_figure(predictions: Predictions) -> Figure:
    """Figure 4. `predictions` are every model's, of one fold."""
    by_model = predictions.by("model")
    distances = {name: 1 - each.table["aucdt"].to_numpy() / 100 for name, each in by_model.items()}
    figure = Figure(figsize=(4.6, 3.6))
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1.01))
    for (model, values), look in zip(distances.items(), looks(distances), strict=True):
        shares = np.arange(len(values) + 1) / len(values)
        label = f"{model}, AuCdt {100 * (1 - values.mean()):.1f}%"
        axes.step([0, *np.sort(values), 1], [*shares, 1], where="post", label=label, **look)
    axes.set(
        xlabel="Threshold on the normalised Jeffrey divergence",
        ylabel="Share of nodules within the threshold",
        title=f"The {len(next(iter(distances.values())))} nodules of the first fold",
    )
    axes.legend(loc="lower right", fontsize=7)
    figure.suptitle("Distance-threshold curves")
    return figure
