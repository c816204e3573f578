"""Figures 2 and 5: readers' outlines, over CT where there is any."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from lidc_cad.core.records import Contour
from lidc_cad.core.scale import OUTCOME, Scale
from lidc_cad.nodules.frames import Frame
from lidc_cad.nodules.stacks import framed
from lidc_cad.reporting.palette import GREY, LUNG_WINDOW, ORANGE, PALETTE
from lidc_cad.reporting.style import PAGE_WIDTH, short, styled

# Gives the slice that a contour of a series was drawn on, or None if it is not at hand.
SliceOf = Callable[[str, Contour], np.ndarray | None]
_MOST_SLICES, _MOST_READERS = 6, 12
_SOURCES = ["radiologists", "model", "diagnosis"]


@styled
def readers_figure(
    votes: pd.DataFrame, contours: Mapping[str, Sequence[Contour]], slice_of: SliceOf, scale: Scale
) -> Figure:
    """Figure 2. Draw one nodule: a row for each of its `votes`, and a column for each slice."""
    votes = votes.head(_MOST_READERS)
    drawn = [contour for key in votes["annotation_id"] for contour in contours[key]]
    positions, frame = sorted({contour.z for contour in drawn}), Frame.around(drawn)
    columns = min(len(positions), _MOST_SLICES)
    shown = [positions[int((index + 0.5) * len(positions) / columns)] for index in range(columns)]
    series_uid, patient = votes.iloc[0][["series_uid", "patient_id"]]
    images = {z: slice_of(series_uid, next(c for c in drawn if c.z == z)) for z in shown}

    figure, axes = _canvas(
        1.1 * len(votes) + 0.8, (-0.35, 1.08 * columns), (1.08 * len(votes), -0.15)
    )
    for row, (colour, (_, vote)) in enumerate(zip(PALETTE * 2, votes.iterrows(), strict=False)):
        words = f"Reader {vote['reader']}", f"{scale.title} {vote[scale.name]}"
        label = "\n".join(short(line, 20) for line in words[: 1 + (scale.name != OUTCOME)])
        axes.text(-0.05, 1.08 * row + 0.5, label, rotation=90, ha="right", va="center", ma="center")
        for column, z in enumerate(shown):
            lines = [c for c in contours[vote["annotation_id"]] if c.z == z]
            _panel(axes, (1.08 * column, 1.08 * row), frame, lines, images[z], colour)
    for column, z in enumerate(shown if len(positions) > 1 else ()):
        axes.text(1.08 * column + 0.5, -0.05, f"z = {z:.1f} mm", ha="center")
    figure.suptitle(f"Each reader's outline and rating of one nodule of patient {patient}")
    if len(positions) > 1:
        figure.supxlabel(f"{columns} of the nodule's {len(positions)} slices.")
    return figure


@styled
def disagreements_figure(
    diagnosed: pd.DataFrame, largest: Mapping[str, Sequence[Contour]], slice_of: SliceOf
) -> Figure:
    """Figure 5. `largest` holds each annotation's contours on its largest slice."""
    opinions = diagnosed[_SOURCES].nunique(axis=1)
    rows = diagnosed.assign(opinions=opinions)[opinions > 1]
    rows = rows.sort_values(["opinions", *_SOURCES], ascending=[False, True, True, True])
    columns, lines = 7, max(-(-len(rows) // 7), 1)
    figure, axes = _canvas(1.3 * lines + 0.7, (-0.04, 1.1 * columns), (1.45 * lines - 0.4, -0.35))
    for index, (_, row) in enumerate(rows.iterrows()):
        x, y = 1.1 * (index % columns), 1.45 * (index // columns)
        contours = largest[row["annotation_id"]]
        image = slice_of(row["series_uid"], contours[0])
        _panel(axes, (x, y), Frame.around(contours), contours, image, ORANGE)
        verdicts = " / ".join(row[source][0].upper() for source in _SOURCES)
        weight = "bold" if row["opinions"] == len(_SOURCES) else "normal"
        title = f"{row['patient_id']}\n{verdicts}"
        axes.text(x + 0.5, y - 0.06, title, size=6.5, weight=weight, ha="center")
    if rows.empty:
        figure.text(0.5, 0.4, "There are none.", ha="center")
    figure.suptitle(
        f"The {len(rows)} of {len(diagnosed)} diagnosed nodules on which the sources disagree"
    )
    figure.supxlabel(
        "Radiologists / model / diagnosis: B benign, I indeterminate, M malignant. Bold: all three "
        "differ.\nEach panel shows the largest outline, at its own scale."
    )
    return figure


def _canvas(
    height: float, across: tuple[float, float], down: tuple[float, float]
) -> tuple[Figure, Axes]:
    """Return one pair of axes for all panels, as dozens of their own would take a second."""
    figure = Figure(figsize=(PAGE_WIDTH, height))
    axes = figure.add_subplot(xlim=across, ylim=down, aspect="equal")
    axes.set_axis_off()
    return figure, axes


def _panel(
    axes: Axes,
    corner: tuple[float, float],
    frame: Frame,
    contours: Sequence[Contour],
    image: np.ndarray | None,
    colour: str,
) -> None:
    """Draw a frame as the unit square from `corner`. Holes are dashed."""
    x, y = corner
    if image is not None:
        low, high = LUNG_WINDOW
        shades: dict = {"cmap": "gray", "vmin": low, "vmax": high, "interpolation": "none"}
        axes.imshow(framed(image, frame), extent=(x, x + 1, y + 1, y), **shades)
    border = np.add(corner, [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    closed = (np.vstack([c.points, c.points[:1]])[:, ::-1] for c in contours)
    lines = [(points + 0.5 - (frame.left, frame.top)) / frame.side + corner for points in closed]
    collection = LineCollection(
        [border, *lines],
        colors=[GREY] + [colour] * len(lines),
        linewidths=[0.5] + [1] * len(lines),
        linestyles=["-", *("-" if contour.inclusion else "--" for contour in contours)],
    )
    axes.add_collection(collection, autolim=False)
