"""One look for every figure."""

import io
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, TypeVar

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image

from lidc_cad.io.atomic import replacing
from lidc_cad.reporting.palette import BLUE, GREY, PALETTE

# Five of them against six colours, so that no two of thirty models look alike.
_LINES = ("-", "--", "-.", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
PAGE_WIDTH = 7.0  # inches

DPI = 300
for _font in sorted(Path(__file__).parent.glob("assets/vendor/*.ttf")):
    fontManager.addfont(_font)
_STYLE: Any = {
    "font.family": ["Figure Sans", "DejaVu Sans"],  # the first is a part of the second, and faster
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.titlesize": 9,
    "figure.titleweight": "bold",
    "figure.labelsize": 8,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "text.parse_math": False,  # a "$" in a name is text
}
_Function = TypeVar("_Function", bound=Callable[..., Any])


def styled(function: _Function) -> _Function:
    """Draw in the house style, leaving the caller's own Matplotlib settings alone."""
    return mpl.rc_context(_STYLE)(function)


@styled
def save_png(figure: Figure, path: Path) -> Image.Image:
    """Lay a figure out, save it, and give its pixels."""
    canvas = FigureCanvasAgg(figure)
    figure.set_dpi(DPI)
    canvas.draw()
    figure.set_layout_engine("none")  # another format reuses this layout
    pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    with replacing(path) as partial:
        pixels.save(partial, "png", dpi=(DPI, DPI), compress_level=3)
    return pixels


@styled
def save_pdf(figure: Figure, path: Path) -> None:
    """Save without a date, so that equal figures give equal files."""
    with replacing(path) as partial:
        figure.savefig(partial, format="pdf", dpi=DPI, metadata={"CreationDate": None})


@styled
def load_backends() -> None:
    """Have Matplotlib load all that it loads only when the first figure is saved."""
    figure = Figure(figsize=(0.5, 0.5))
    figure.text(0, 0, "a")
    for kind in ("pdf", "webp"):
        figure.savefig(io.BytesIO(), format=kind)


def panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """Lay out `count` panels across the page, each `height` inches high."""
    rows = max(-(-count // columns), 1)
    figure = Figure(figsize=(PAGE_WIDTH, rows * height + 0.7))
    grid = figure.add_gridspec(rows, columns)
    if not count:
        figure.text(0.5, 0.4, "There are none.", ha="center")
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def intervals(axes: Axes, rows: pd.DataFrame, column: str, names: pd.Series) -> None:
    """Draw each row's `column` as a dot on its interval, the first at the bottom."""
    places = np.arange(len(rows))
    axes.hlines(places, rows[f"{column}_low"], rows[f"{column}_high"], color=BLUE)
    axes.plot(rows[column], places, "o", ms=3.5, color=BLUE)
    axes.set_yticks(places, names)
    axes.grid(axis="y", color="#DDDDDD", linewidth=0.5)


def level_ticks(axes: Axes, labels: Sequence[str]) -> None:
    """Name a scale's levels at 1, 2 and so on. Many or long names are slanted, to fit."""
    is_crowded = len(labels) * max(map(len, labels)) > 24
    slant: dict = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(range(1, len(labels) + 1), [short(label, 16) for label in labels], **slant)


def looks(models: Mapping[str, object]) -> list[dict]:
    colours, lines = cycle(PALETTE), cycle(_LINES)
    return [
        {"color": GREY, "linestyle": ":"}
        if model == "prior"
        else {"color": next(colours), "linestyle": next(lines)}
        for model in models
    ]


def short(name: str, most: int = 28) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"
