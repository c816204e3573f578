"""What `tune` chose."""

import pandas as pd

from lidc_cad.reporting.table import Table
from lidc_cad.settings.models import TUNING_FOLDS


def tuning_table(trials: pd.DataFrame, is_ordered: bool) -> Table:
    """`trials` has a row for each `model`, fit and `settings`, with its `score` and if `chosen`."""
    keys, is_saved = ["model", "settings"], trials["fit"] == "saved"
    folds = trials[~is_saved].groupby(keys, sort=False)
    data = folds.agg(score=("score", "mean"), chosen=("chosen", "sum"), folds=("chosen", "size"))
    data = data.join(trials[is_saved].set_index(keys)["chosen"].rename("saved")).reset_index()
    shown = pd.DataFrame(
        {
            "Model": data["model"],
            "Settings": data["settings"],
            f"Inner {'RPS' if is_ordered else 'Brier score'}": data["score"].map("{:.4f}".format),
            "Folds that chose it": data["chosen"].astype(str) + " of " + data["folds"].astype(str),
            "In the saved model": data["saved"].map({True: "yes", False: ""}),
        }
    )
    note = (
        f"Each training fold chooses by {TUNING_FOLDS} inner folds of its own patients. These are "
        "the first repeat's. The inner scores only serve to choose, and are not results."
    )
    return Table("The settings that tuning chose", data, shown, note)
