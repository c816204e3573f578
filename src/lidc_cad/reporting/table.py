"""A table as numbers for CSV, and as text for Markdown and LaTeX."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from tabulate import tabulate

from lidc_cad.core.names import Outputs
from lidc_cad.io.atomic import write_bytes, write_text
from lidc_cad.io.tables import csv_bytes

METRIC_NAMES = {"aucdt": "AuCdt", "accuracy": "Accuracy", "rps": "RPS", "log_loss": "Log loss"}
LOSSES = ("rps", "log_loss")  # lower is better; the other metrics are percentages
SUBSET_NAMES = {"cv": "cross-validation", "validation": "validation", "training": "training data"}
SUBSET_NAMES |= {"internal": "held out", "external": "external"}
SUBSET_NAMES |= {
    f"held_out_by_{side}": f"hold-out of {side}" for side in ("first", "second", "both")
}
INTERVALS = "Brackets hold 95% intervals from resampling patients."

_DIGITS = {"rps": 3, "log_loss": 3, "auc": 3, "fine": 2, "finest": 4}
_NUMERIC = re.compile(r"[-+<\d.,%()/ to]*")
_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
}


class Table(NamedTuple):
    caption: str
    data: pd.DataFrame
    shown: pd.DataFrame  # the same content, laid out for print
    note: str = ""
    # For each cell of `shown`, any filters of the report's nodule browser that give its nodules.
    links: Sequence[Sequence[Mapping[str, str] | None]] = ()
    empty: str = "No two can be compared."  # said in place of a table without rows

    def csv(self) -> bytes:
        return csv_bytes(self.data, float_format="%.6g")

    def markdown(self) -> str:
        cells = self.cells(markdown_text)
        body = tabulate(**cells, tablefmt="pipe") if len(self.shown) else self.empty
        parts = (f"**{markdown_text(self.caption)}**", body, markdown_text(self.note))
        return "\n\n".join(filter(None, parts)) + "\n"

    def latex(self) -> str:
        """Write a float that needs the packages booktabs and graphicx."""
        cells = self.cells(_latex_text)
        header, *rows = (
            " & ".join(row) + r" \\" for row in [cells["headers"], *cells["tabular_data"]]
        )
        caption = re.sub(r"^Table \d\. ", "", self.caption)  # LaTeX numbers its own tables
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex_text(caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(side[0] for side in cells['colalign'])}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}",
            rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {_latex_text(self.note)}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def cells(self, escape: Callable[[str], str] = str) -> dict:
        """Return the headers, the rows as text, and the side to which each column is aligned."""
        rows = [list(map(str, row)) for row in self.shown.astype(object).to_numpy().tolist()]
        numeric = [
            all(_NUMERIC.fullmatch(row[at]) for row in rows) for at in range(self.shown.shape[1])
        ]
        return {
            "tabular_data": [list(map(escape, row)) for row in rows],
            "headers": [escape(str(name)) for name in self.shown],
            "colalign": ["right" if is_number else "left" for is_number in numeric],
            "disable_numparse": True,
        }


def write_table(table: Table, name: str, outputs: Outputs) -> None:
    write_bytes(table.csv(), outputs[f"{name}.csv"])
    write_text(table.markdown(), outputs[f"{name}.md"])
    write_text(table.latex(), outputs[f"{name}.tex"])


def table_data(table: Table) -> dict[str, Any]:
    """Return a table as the report shows it."""
    return {
        "caption": table.caption,
        "note": table.note,
        "links": table.links,
        "empty": table.empty,
        **table.cells(),
    }


def number(value: float, metric: str, signed: bool = False) -> str:
    """Write a score with the digits that it deserves, and a missing one as a dash."""
    digits = _DIGITS.get(metric, 1)
    return "-" if pd.isna(value) else f"{value:{'+' if signed else ''}z.{digits}f}"


def with_interval(rows: pd.DataFrame, column: str, signed: bool = False) -> pd.Series:
    """Write `column` with its `_low` and `_high`. A `metric` column, if any, sets the digits."""

    def write(metric: str, *values: float) -> str:
        value, low, high = (number(each, metric, signed) for each in values)
        return value if low == "-" else f"{value} ({low} to {high})"

    metrics = rows["metric"] if "metric" in rows else [column] * len(rows)
    cells = map(write, metrics, *(rows[name] for name in estimate_names(column)))
    return pd.Series(list(cells), rows.index, dtype=str)


def once(rows: pd.DataFrame) -> pd.DataFrame:
    """Blank each leading cell that, with all to its left, repeats the row above."""
    return rows.astype(str).mask(rows.eq(rows.shift()).cummin(axis=1), "")


def p_value(p: float) -> str:
    return "-" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def estimate_names(*columns: str) -> list[str]:
    return [column + end for column in columns for end in ("", "_low", "_high")]


def markdown_text(text: str) -> str:
    # An underscore inside a word is not emphasis, so model and feature names stay readable.
    return re.sub(
        r"([\\`*<\[\]|&]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9]))", r"\\\1", " ".join(text.split())
    )


def _latex_text(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))
