"""The table of features that differ between the training data and an external data set."""

import pandas as pd

from lidc_cad.evaluation.external import SHIFTED
from lidc_cad.reporting.table import INTERVALS, Table, with_interval

_SHOWN = 15


def shift_table(rows: pd.DataFrame, trained_on: str, tested_on: str) -> Table:
    top = rows.head(_SHOWN)
    shown = pd.DataFrame(
        {
            "Feature": top["feature"],
            "Training median": top["training_median"].map("{:.4g}".format),
            "External median": top["external_median"].map("{:.4g}".format),
            "Shift": with_interval(top.assign(metric="fine"), "shift", signed=True),
            "Outside the training range": top["outside_range"].map("{:.0%}".format),
        }
    )
    note = (
        f"{rows['shifted'].sum()} of the {len(rows)} features have shifted: by {SHIFTED} or more, "
        "with no interval that holds 0. The shift is the external mean less the training mean, in "
        f"pooled standard deviations. These are the largest; the CSV has all. {INTERVALS}"
    )
    return Table(f"How the features shift from {trained_on} to {tested_on}", rows, shown, note)
