"""Tables 1, 2 and 4: the set-ups, what a leaf predicts, and the scores."""

import pandas as pd

from lidc_cad.core.predictions import Predictions
from lidc_cad.core.scale import Scale, share_columns
from lidc_cad.papers.zinovev2012.published import LEAF_EXAMPLE
from lidc_cad.reporting.comparisons import FEW
from lidc_cad.reporting.score_tables import (
    annotations_note,
    external_note,
    held_out_scores,
    protocol_note,
    shown_scores,
)
from lidc_cad.reporting.table import INTERVALS, Table, estimate_names
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.model_types import MODEL_TYPES
from lidc_cad.settings.models import Model

_LABELS = {
    "distribution": "distribution of ratings",
    "mode": "modal rating",
    "median": "median rating",
    "mean": "rounded mean rating",
    "random_reader": "a random reader's rating",
}
_THREES = {"drop": "left out", "low": "as low", "high": "as high"}


def _setup(model: Model, scale: Scale) -> tuple[str, str, str]:
    middle = "3s" if scale.levels == (1, 2, 3, 4, 5) else "the middle"
    label = _LABELS.get(model.learnt_label, f"high or low, {middle} {_THREES[model.threes]}")
    if model.type == "tdt_annotations":
        return (
            "annotation",
            "the reader's own",
            label if model.label == "binary" else "the reader's rating",
        )
    outline = "none" if model.type == "prior" else model.region if model.is_3d else "largest"
    return "nodule", outline, label


def setups_table(experiment: Experiment, first_repeat: Predictions) -> Table:
    counts = first_repeat.totals("model", "subset").pivot_table("n", "model", "subset", "sum", 0)
    counts = counts.reindex(columns=["cv", "validation"], fill_value=0)
    data = pd.DataFrame(
        [
            (m.name, MODEL_TYPES[m.type].title, *_setup(m, experiment.scale), *counts.loc[m.name])
            for m in experiment.models
        ],
        columns=["model", "algorithm", "case", "outline", "label", "training", "validation"],
    )
    note = (
        "The last two columns count the cases scored in the first repeat, in cross-validation and "
        "in validation."
    )
    return Table("Table 1. The set-ups", data, data.rename(columns=str.capitalize), note)


def leaf_example_table(predicted: list[list[float]]) -> Table:
    shares = pd.DataFrame([*LEAF_EXAMPLE, *predicted], columns=share_columns(5))
    names = ["case 1", "case 2", "case 3", "tdt predicts", "bdt predicts"]
    shown = shares.map("{:.2f}".format).rename(columns=lambda name: f"Rating {name[1:]}")
    shown.insert(0, "Row", [*names[:3], "C4.5 predicts", "A belief tree predicts"])
    shares.insert(0, "row", names)
    note = (
        "The paper's own example, whichever trees this experiment has. C4.5 counts the cases' "
        "modal ratings; the belief tree averages their distributions."
    )
    return Table("Table 2. What a leaf of three cases predicts", shares, shown, note)


def results_table(experiment: Experiment, scores: pd.DataFrame) -> Table:
    held_out = held_out_scores(scores)
    metrics = ["aucdt", "accuracy"]
    data = held_out[["model", "subset", *estimate_names(*metrics)]]
    note = f"{protocol_note(experiment)}{external_note(experiment)} {INTERVALS}"
    note += f" {FEW}" * bool(data["accuracy_low"].isna().any()) + annotations_note(held_out)
    caption = f"Table 4. Held-out AuCdt and accuracy for {experiment.rating.replace('_', ' ')}, %"
    return Table(caption, data, shown_scores(held_out, metrics), note)
