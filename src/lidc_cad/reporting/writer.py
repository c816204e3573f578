"""Writing a step's tables and figures in every format, and keeping them as data for the report."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from lidc_cad.core.names import FIGURE, PAGE, Outputs
from lidc_cad.io.atomic import write_json, write_text
from lidc_cad.io.data_url import data_url
from lidc_cad.reporting import style
from lidc_cad.reporting.table import Table, table_data, write_table
from lidc_cad.runtime.messages import counted
from lidc_cad.runtime.processes import if_forked, in_processes

# One table, figure or text of the report. Its `path` is its file, from the experiment's folder.
Part = dict[str, Any]


class ResultWriter:
    """Writes tables and figures, by name, to a step's `outputs`. `close` ends the step.

    Figures are given as functions, so that `close` can draw them side by side.
    """

    def __init__(self, outputs: Outputs) -> None:
        self.outputs = outputs
        self._parts: list[Part] = []
        self._figures: dict[str, Callable[[], Figure]] = {}

    def table(self, name: str, table: Table, **shown: Any) -> None:
        """Write a table. The report shows it under any `heading`, `paragraphs` and `warnings`."""
        write_table(table, name, self.outputs)
        self._parts.append(table_part(self.outputs[f"{name}.md"], table) | shown)

    def text(self, name: str, markdown: str, **shown: Any) -> None:
        """Write a page. The report shows its `paragraphs`, `warnings` and `findings`."""
        write_text(markdown, self.outputs[f"{name}.md"])
        self._parts.append({"path": self.outputs[f"{name}.md"], **shown})

    def figure(self, name: str, draw: Callable[..., Figure], *arguments: Any) -> None:
        self._figures[name] = partial(draw, *arguments)

    def close(self, threads: int = 1, *also: Callable[[], None]) -> None:
        """Draw the figures, beside any other work. If the outputs have a page, store the parts."""
        tasks: list[Callable[[], Any]] = [
            partial(_drawn, draw, *(self.outputs[name + ending] for ending in FIGURE))
            for name, draw in self._figures.items()
        ]
        parts = self._parts + list(
            filter(None, in_processes([*tasks, *also], if_forked(threads), "drawing"))
        )
        for file in (path for path in self.outputs.values() if path.parent.name == PAGE):
            placed = [
                p | {"path": p["path"].relative_to(file.parents[1]).as_posix()} for p in parts
            ]
            write_json(placed, file, indent=None)

    def __str__(self) -> str:
        tables = sum(part["path"].with_suffix(".tex").name in self.outputs for part in self._parts)
        return f"{counted(tables, 'table')} and {counted(len(self._figures), 'figure')}"


def _drawn(draw: Callable[[], Figure], png: Path, pdf: Path) -> Part:
    figure = draw()
    pixels = style.save_png(figure, png).reduce(2)  # 150 dpi is enough for a screen
    style.save_pdf(figure, pdf)
    size = round(pixels.width * 0.75), round(pixels.height * 0.75)
    pixels.save(content := io.BytesIO(), "webp", quality=75, method=1)
    image = data_url("image/webp", content.getvalue())
    files = {"pdf": data_url("application/pdf", pdf.read_bytes())}
    return {"path": png, "image": image, "size": size, "files": files}


def table_part(path: Path | str, table: Table) -> Part:
    latex = table.latex().encode(errors="backslashreplace")  # as in the file
    files = {"csv": data_url("text/csv", table.csv()), "tex": data_url("application/x-tex", latex)}
    return {"path": path, "table": table_data(table), "files": files}
