"""Tables and figures of the readers' agreement, and of the features' stability."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lidc_cad.core.records import NON_NODULE, SMALL, UNMARKED
from lidc_cad.core.scale import rating_name
from lidc_cad.reporting.comparisons import FEW
from lidc_cad.reporting.palette import BLUE, GREY, ORANGE
from lidc_cad.reporting.style import PAGE_WIDTH, intervals, panels, styled
from lidc_cad.reporting.table import INTERVALS, Table, once, with_interval

UNBLINDED = (
    "The reads were unblinded: each reader had seen the others' marks, so independent readers "
    "may agree less. Reader ids hold only within a scan, so no reader can be followed across scans."
)
_LIMITS = "95% of the ratios between two readers' volumes lie between 1 / limit and the limit."
_VERDICTS = {SMALL: "Under 3 mm", NON_NODULE: "Non-nodule", UNMARKED: "Unmarked"}


def ratings_table(rows: pd.DataFrame) -> Table:
    shown = pd.DataFrame(
        {"Rating": rows["rating"].map(rating_name), "Scale": rows["scale"], **_alpha_cells(rows)}
    )
    note = (
        "Alpha is 1 for full agreement and 0 for chance. It is low where nearly all nodules get "
        f"the same rating, however many pairs are equal. {INTERVALS} {UNBLINDED}"
    )
    return Table("Krippendorff's alpha, on nodules that several readers rated", rows, shown, note)


def outlines_table(rows: pd.DataFrame) -> Table:
    shown = pd.DataFrame(
        {
            "Diameter": rows["diameter"],
            "Nodules": rows["nodules"].map("{:,}".format),
            **_outline_cells(rows),
        }
    )
    note = f"Outlines include the drawn line. {_LIMITS} {INTERVALS} {UNBLINDED}"
    return Table("Agreement of outlines and volumes", rows, shown, note)


def verdicts_table(nodules: pd.DataFrame) -> Table:
    groups = nodules.groupby("n_readers")
    counts = groups[[f"n_{verdict}" for verdict in _VERDICTS]].sum()
    data = groups.size().rename("nodules").to_frame().join(counts).reset_index()
    shown = data.map("{:,}".format).set_axis(
        ["Outlined by", "Nodules", *_VERDICTS.values()], axis=1
    )
    note = (
        "The last three columns count the other readers' verdicts. A few scans had other than four "
        f"readers, and an outline without ratings is in no column. {UNBLINDED}"
    )
    return Table("What the readers who did not outline a nodule said", data, shown, note)


def subgroups_table(rows: pd.DataFrame, rating: str) -> Table:
    own = rows[rows["rating"] == rating]
    shown = once(own[["by", "group"]]).rename(columns=str.capitalize)
    note = (
        "Alpha falls in a group whose nodules are alike, even if readers differ no more there. "
        f"{_LIMITS} {INTERVALS} {FEW} The CSV has all nine ratings. {UNBLINDED}"
    )
    caption = f"Agreement on {rating_name(rating).lower()} and on outlines, by subgroup"
    return Table(caption, rows, shown.assign(**_alpha_cells(own), **_outline_cells(own)), note)


def stability_table(rows: pd.DataFrame) -> Table:
    """Lay out each feature's ICC.

    Any further columns hold the share of a model's folds that kept the feature.
    """
    shown = pd.DataFrame({"Feature": rows["feature"], "ICC": _cells(rows, "icc")})
    for name in rows.filter(like="kept_by_"):
        shown[f"Kept by {name.removeprefix('kept_by_')}"] = _percent(rows[name])
    note = (
        "ICC(1,1), on nodules that several readers outlined. A feature with one value a nodule "
        f"has an ICC of 1. {INTERVALS}"
    )
    if len(shown.columns) > 2:
        note += " The last columns give the share of the first repeat's folds that kept each."
    return Table("Stability of the features across readers' outlines", rows, shown, note)


@styled
def agreement_figure(
    ratings: pd.DataFrame, nodules: pd.DataFrame, volumes: np.ndarray, limit: float
) -> Figure:
    """Draw the readers' agreement on ratings, outlines and volumes.

    `volumes` is (pairs, 2), for each two readers of a nodule.
    """
    figure, (alphas, spreads, overlaps, ratios) = panels(4, columns=2, height=2.1)
    ratings = ratings.sort_values("alpha")
    intervals(alphas, ratings, "alpha", ratings["rating"].map(rating_name))
    alphas.set(xlabel="Krippendorff's alpha, with 95% interval", title="Ratings", xlim=(None, 1))

    spreads.hist(nodules["spread"].dropna(), 12, range=(0, 3), color=BLUE, edgecolor="white")
    spreads.set(xlabel="SD of a nodule's ratings", ylabel="Nodules", title="Malignancy")

    dots: dict = {
        "linestyle": "",
        "marker": ".",
        "ms": 2,
        "alpha": 0.4,
        "mew": 0,
        "rasterized": True,
    }
    overlaps.plot(nodules["diameter_mm"], nodules["dice"], color=BLUE, **dots)
    overlaps.set(xlabel="Diameter, mm", ylabel="Mean Dice overlap", title="Outlines", ylim=(0, 1))

    first, second = np.log2(volumes.T)
    ratios.plot((first + second) / 2 / np.log2(10), first - second, color=BLUE, **dots)
    for side in (-1, 1):
        ratios.axhline(side * np.log2(limit), color=ORANGE, linestyle="--", linewidth=1)
    ratios.set(xlabel="Geometric mean, mm³", ylabel="One reader's over another's")
    ratios.set_title("Volumes, with 95% limits of agreement")
    # Plain axes with these labels draw several times faster than logarithmic ones.
    ratios.set_xticks([1, 2, 3, 4], ["10", "100", "1,000", "10,000"])
    ratios.set_yticks([-4, -2, 0, 2, 4], ["1/16", "1/4", "1", "4", "16"])
    figure.suptitle("How far the readers agree, having seen each other's marks")
    return figure


@styled
def subgroups_figure(rows: pd.DataFrame, rating: str) -> Figure:
    own = rows[rows["rating"] == rating][::-1]
    figure = Figure(figsize=(PAGE_WIDTH, 0.2 * len(own) + 1))
    titles = {
        "alpha": f"Alpha of {rating_name(rating).lower()}",
        "dice": "Mean Dice overlap",
        "volume_ratio": "Limit of the volume ratio",
    }
    names = (own["by"] + ": " + own["group"]).mask(own["by"] == "All", "All")
    names += own["nodules"].map(" ({:,})".format)
    for axes, column in zip(figure.subplots(1, 3, sharey=True), titles, strict=True):
        intervals(axes, own, column, names)
        axes.axvline(own[column].iloc[-1], color=GREY, linewidth=0.6)
        axes.set_xlabel(titles[column])
    figure.suptitle("The readers' agreement by subgroup, with 95% intervals")
    figure.supxlabel(f"Brackets count nodules. {FEW}")
    return figure


def _alpha_cells(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "Nodules": rows["nodules"].map("{:,}".format),
        "Alpha": _cells(rows, "alpha"),
        "Pairs equal": _percent(rows["pairs_equal"]),
    }


def _outline_cells(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "Dice": with_interval(rows.assign(metric="auc"), "dice"),
        "Limit of the volume ratio": _cells(rows, "volume_ratio"),
    }


def _cells(rows: pd.DataFrame, column: str) -> pd.Series:
    return with_interval(rows.assign(metric="fine"), column)


def _percent(shares: pd.Series) -> pd.Series:
    return shares.map(lambda share: "-" if pd.isna(share) else f"{share:.0%}")
