"""Tables and a figure on how far the lead model can be trusted."""

import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.evaluation import uncertainty
from lidc_cad.evaluation.noise_floor import noise_floor
from lidc_cad.reporting.palette import BLUE
from lidc_cad.reporting.style import styled
from lidc_cad.reporting.table import INTERVALS, Table, with_interval


def tables(outcomes: uncertainty.Outcomes, model: str, coverage: float) -> dict[str, Table]:
    return {
        "conformal": _measures(
            f"Conformal sets of {model} at a level of {100 * coverage:g}%",
            uncertainty.conformal_sets(outcomes),
            "Coverage is the chance that a held-out nodule's set holds the rating of a random one "
            "of its readers. Each fold's threshold comes from its own training patients.",
        ),
        "spread": _measures(
            f"Does the spread that {model} predicts foretell disagreement?",
            uncertainty.spread_correlation(outcomes),
            "Between the predicted variance and that of the ratings, where there are two or more.",
        ),
        "held_out_reader": _measures(
            f"Mean absolute error of {model} and of the readers, at a held-out reader's rating",
            uncertainty.against_a_reader(outcomes),
            "On nodules with two or more readers. The model never saw the patient, but its outline "
            "may be the held-out reader's.",
        ),
        "ceiling": _floor_table(noise_floor(outcomes), model),
    }


def _floor_table(data: pd.DataFrame, model: str) -> Table:
    shown = pd.DataFrame(
        {"Readers": data["readers"], "Nodules, %": data["share"].map("{:.0f}".format)}
    )
    for column, title in (
        ("floor", "Floor"),
        ("model", f"RPS of {model}"),
        ("difference", "Difference"),
    ):
        shown[title] = with_interval(data.assign(metric="rps"), column, column == "difference")
    note = (
        "The floor is the RPS that each nodule's true distribution would score against so few "
        "readers. It comes from their disagreement alone, and assumes that they are independent: "
        "copying would make it too low, and steady differences between them too high. For one "
        "reader, it assumes the disagreement of the smallest panels with more."
    )
    return Table(f"The labels' noise floor beside {model}", data, shown, f"{note} {INTERVALS}")


@styled
def spread_figure(spreads: pd.DataFrame, model: str) -> Figure:
    tenths = spreads["predicted"].rank(method="first", pct=True).mul(10).sub(1e-9).astype(int)
    means = spreads.groupby(tenths)[["predicted", "observed"]].mean()
    figure = Figure(figsize=(4.0, 4.0))
    top = 1.1 * means.max(axis=None) if len(means) else 1
    axes = figure.add_subplot(xlim=(0, top), ylim=(0, top), aspect="equal")
    axes.plot([0, top], [0, top], color="black", linewidth=0.6, label="equal")
    axes.plot(
        means["predicted"], means["observed"], "o-", color=BLUE, label="a tenth of the nodules"
    )
    axes.set(xlabel=f"Variance predicted by {model}", ylabel="Variance among the readers")
    axes.legend()
    figure.suptitle("Predicted spread and real disagreement")
    return figure


def _measures(caption: str, data: pd.DataFrame, note: str) -> Table:
    digits = data["measure"].str.endswith("%").map({True: "percent", False: "fine"})
    values = with_interval(data.assign(metric=digits), "value")
    shown = pd.DataFrame({"Measure": data["measure"], "Value": values})
    return Table(caption, data, shown, f"{note} {INTERVALS}")
