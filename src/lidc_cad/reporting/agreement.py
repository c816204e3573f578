"""Tables and figures of the readers' agreement, and of the features' stability."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lidc_cad.core.names import LIDC
from lidc_cad.core.records import NON_NODULE, SMALL, UNMARKED
from lidc_cad.core.scale import Scale, rating_name
from lidc_cad.reporting.comparisons import FEW
from lidc_cad.reporting.palette import BLUE, GREY, ORANGE
from lidc_cad.reporting.style import PAGE_WIDTH, intervals, panels, styled
from lidc_cad.reporting.table import INTERVALS, Table, once, with_interval

_UNBLINDED = (
    "The reads were unblinded: each reader had seen the others' marks, so independent readers "
    "may agree less. Reader ids hold only within a scan, so no reader can be followed across scans."
)
_LIMITS = "95% of the ratios between two readers' volumes lie between 1 / limit and the limit."
_VERDICTS = {SMALL: "Under 3 mm", NON_NODULE: "Non-nodule", UNMARKED: "Unmarked"}


def caveat(dataset: str) -> str:
    return f" {_UNBLINDED}" if dataset == LIDC else ""


def ratings_table(rows: pd.DataFrame, caveat: str) -> Table:
    shown = pd.DataFrame(
        {"Rating": rows["rating"].map(rating_name), "Scale": rows["scale"], **_alpha_cells(rows)}
    )
    note = (
        "Alpha is 1 for full agreement and 0 for chance. It is low where nearly all nodules get "
        f"the same rating, however many pairs are equal. {INTERVALS}{caveat}"
    )
    return Table("Krippendorff's alpha, on nodules that several readers rated", rows, shown, note)


def readers_table(rows: pd.DataFrame) -> Table:
    shown = once(rows[["rating", "reader"]].assign(rating=rows["rating"].map(rating_name)))
    shown = shown.rename(columns=str.capitalize).assign(
        Rated=rows["rated"].map("{:,}".format),
        Shared=rows["shared"].map("{:,}".format),
        Lean=with_interval(rows.assign(metric="fine"), "lean", signed=True),
        Kappa=_cells(rows, "kappa"),
        **{"Pairs equal": _percent(rows["pairs_equal"])},
    )
    note = (
        "On the nodules that a reader shared with others. Lean is how many levels higher than "
        "those others the reader rated, so it depends on who they were. Kappa is Cohen's, against "
        f"a random one of them, with quadratic weights on an ordered scale. {INTERVALS} {FEW}"
    )
    return Table("Each reader against the rest", rows, shown, note)


def outlines_table(rows: pd.DataFrame, dataset: str) -> Table:
    shown = pd.DataFrame(
        {
            "Diameter": rows["diameter"],
            "Nodules": rows["nodules"].map("{:,}".format),
            **_outline_cells(rows),
        }
    )
    note = "Outlines include the drawn line. " * (dataset == LIDC)
    note += f"{_LIMITS} {INTERVALS}{caveat(dataset)}"
    return Table("Agreement of outlines and volumes", rows, shown, note)


def verdicts_table(nodules: pd.DataFrame, dataset: str) -> Table:
    verdicts = {f"n_{key}": title for key, title in _VERDICTS.items() if f"n_{key}" in nodules}
    groups = nodules.groupby("n_readers")
    counts = groups[list(verdicts)].sum()
    data = groups.size().rename("nodules").to_frame().join(counts).reset_index()
    shown = data.map("{:,}".format).set_axis(["Outlined by", "Nodules", *verdicts.values()], axis=1)
    note = (
        "The last three columns count the other readers' verdicts. A few scans had other than four "
        f"readers, and an outline without ratings is in no column. {_UNBLINDED}"
    )
    if dataset != LIDC:
        note = "Unmarked counts the readers who have a row for the scan, but none for the nodule."
    return Table("What the readers who did not outline a nodule said", data, shown, note)


def subgroups_table(rows: pd.DataFrame, rating: str, dataset: str) -> Table:
    own = rows[rows["rating"] == rating]
    shown = once(own[["by", "group"]]).rename(columns=str.capitalize)
    note = (
        "Alpha falls in a group whose nodules are alike, even if readers differ no more there. "
        f"{_LIMITS} {INTERVALS} {FEW} The CSV has every rating.{caveat(dataset)}"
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
    ratings: pd.DataFrame | None,
    scale: Scale | None,
    nodules: pd.DataFrame,
    volumes: np.ndarray | None,
    limit: float,
) -> Figure:
    """Draw the readers' agreement on whichever of ratings, outlines and volumes there are.

    The spread in `nodules` is on `scale`. `volumes` is (pairs, 2), for each two readers.
    """
    drawings: list[Callable[[Axes], None]] = []
    if ratings is not None and scale:
        drawings += partial(_alphas, ratings), partial(_spreads, nodules["spread"].dropna(), scale)
    if volumes is not None:
        drawings.append(partial(_overlaps, nodules))
        drawings += [partial(_volumes, volumes, limit)] * bool(len(volumes))
    figure, grid = panels(len(drawings), columns=2, height=2.1)
    for draw, axes in zip(drawings, grid, strict=True):
        draw(axes)
    figure.suptitle("How far the readers agree")
    return figure


def _alphas(ratings: pd.DataFrame, axes: Axes) -> None:
    ratings = ratings.sort_values("alpha")
    intervals(axes, ratings, "alpha", ratings["rating"].map(rating_name))
    axes.set(xlabel="Krippendorff's alpha, with 95% interval", title="Ratings", xlim=(None, 1))


def _spreads(spreads: pd.Series, scale: Scale, axes: Axes) -> None:
    widest = 0.75 * (len(scale.levels) - 1) if scale.ordered else 1
    axes.hist(spreads, 12, range=(0, widest), color=BLUE, edgecolor="white")
    label = "SD of a nodule's ratings" if scale.ordered else "Share of pairs that differ"
    axes.set(xlabel=label, ylabel="Nodules", title=scale.title)


def _overlaps(nodules: pd.DataFrame, axes: Axes) -> None:
    is_in_mm = nodules["diameter_mm"].notna().any()
    axes.plot(
        nodules["diameter_mm" if is_in_mm else "width"],
        nodules["dice"],
        color=BLUE,
        **_dots(len(nodules)),
    )
    axes.set_xlabel("Diameter, mm" if is_in_mm else "Width, pixels")
    axes.set(ylabel="Mean Dice overlap", title="Outlines", ylim=(0, 1))


def _volumes(volumes: np.ndarray, limit: float, axes: Axes) -> None:
    first, second = np.log2(volumes.T)
    means = (first + second) / 2 / np.log2(10)
    axes.plot(means, first - second, color=BLUE, **_dots(len(means)))
    for side in (-1, 1):
        axes.axhline(side * np.log2(limit), color=ORANGE, linestyle="--", linewidth=1)
    axes.set(xlabel="Geometric mean, mm³", ylabel="One reader's over another's")
    axes.set_title("Volumes, with 95% limits of agreement")
    # Plain axes with these labels draw several times faster than logarithmic ones.
    powers = range(max(round(means.min()), 0), max(round(means.max()), 0) + 1)
    axes.set_xticks(powers, [f"{10**power:,}" for power in powers])
    axes.set_yticks([-4, -2, 0, 2, 4], ["1/16", "1/4", "1", "4", "16"])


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


def _dots(count: int) -> dict:
    size, opacity = (2, 0.4) if count > 300 else (6, 0.7)
    return {"ls": "", "marker": ".", "ms": size, "alpha": opacity, "mew": 0, "rasterized": True}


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
