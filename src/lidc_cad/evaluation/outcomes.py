"""How well the models, the readers and size alone tell a positive outcome from a negative one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.predictions import Predictions
from lidc_cad.core.scale import OUTCOME, Scale
from lidc_cad.evaluation import roc
from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns, guarded, tested
from lidc_cad.features import MASKS
from lidc_cad.nodules.labels import distributions, mean_rating

READERS, SIZE = "readers", "size"


class Suspicions(NamedTuple):
    """Nodules of known outcome, and how suspicious each source finds them."""

    patients: pd.Series
    positive: np.ndarray
    scores: dict[str, np.ndarray]  # by source, (repeats, nodules); NaN where it has no opinion


def suspicions(
    dataset: Dataset, predictions: Predictions, outcome: Scale, rating: Scale | None
) -> Suspicions:
    """Score by each model's mean rating, by the readers' mean `rating` if any, and by diameter."""
    table = predictions.table.astype({"nodule_id": str})
    known = dataset.annotations.query("largest").dropna(subset=OUTCOME).set_index("nodule_id")
    known = known[known.index.isin(table["nodule_id"])]
    table = table.assign(mean=mean_rating(predictions.predicted))
    scores = {
        model: rows.pivot_table("mean", "repeat", "nodule_id")
        .reindex(columns=known.index)
        .to_numpy()
        for model, rows in table.groupby("model", sort=False, observed=True)
    }
    if rating:
        shares = distributions(dataset.annotations, rating).reindex(known.index)
        scores[READERS] = mean_rating(shares.to_numpy())[None]
    pixels = dataset.features(MASKS[0]).set_index("annotation_id")["size_equivalent_diameter"]
    spacings = dataset.scans.set_index("series_uid")["pixel_spacing"].fillna(1)
    sizes = known["annotation_id"].map(pixels) * known["series_uid"].map(spacings)
    scores[SIZE] = sizes.to_numpy(float)[None]
    rounded = {name: each.round(9) for name, each in scores.items()}  # so that equal shares tie
    return Suspicions(
        known["patient_id"], (known[OUTCOME] == outcome.levels[1]).to_numpy(), rounded
    )


def areas(cases: Suspicions, seed: int) -> pd.DataFrame:
    """Return each source's AUC, averaged over the repeats, and its gain over readers and size.

    A gain is paired, on the nodules that both sources scored.
    """
    weights = Bootstrap(cases.patients, seed).weights(cases.patients)
    has_opinion = {name: np.isfinite(each).all(axis=0) for name, each in cases.scores.items()}
    known: dict[tuple[str, bytes], np.ndarray] = {}

    def area(source: str, rows: np.ndarray) -> np.ndarray:
        if (key := (source, rows.tobytes())) not in known:
            own = weights[:, rows]
            each = [roc.auc(cases.positive[rows], s[rows], own) for s in cases.scores[source]]
            known[key] = guarded(np.mean(each, axis=0), cases.patients[rows].nunique())
        return known[key]

    table = []
    for source, rows in has_opinion.items():
        row = {"source": source, **estimate_columns("auc", estimate(area(source, rows)))}
        row |= {"positive": cases.positive[rows].sum(), "negative": (~cases.positive[rows]).sum()}
        for rival in (name for name in (READERS, SIZE) if name in has_opinion and name != source):
            both = rows & has_opinion[rival]
            gap, p = tested(area(source, both) - area(rival, both))
            row |= {**estimate_columns(f"less_{rival}", gap), f"p_{rival}": p}
        table.append(row)
    return pd.DataFrame(table)
