"""The figure of calibration."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.reporting.palette import MODEL
from lidc_cad.reporting.style import panels, styled


@styled
def calibration_figure(bins: Mapping[str, pd.DataFrame], title: str) -> Figure:
    figure, grid = panels(len(bins), columns=min(len(bins), 4), height=1.9)
    for axes, (model, table) in zip(grid, bins.items(), strict=True):
        axes.plot([0, 1], [0, 1], color="black", linewidth=0.6)
        axes.plot(table["predicted"], table["observed"], "o-", color=MODEL, ms=3)
        axes.set(title=model, xlim=(0, 1), ylim=(0, 1), aspect="equal")
        axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    figure.supxlabel("Predicted probability of a rating. The diagonal is perfect.")
    figure.supylabel("Share observed")
    figure.suptitle(title)
    return figure
