"""How far readers agree: on ratings, outlines and volumes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.scale import Scale
from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns
from lidc_cad.evaluation.subgroups import BY_LABEL, subgroups
from lidc_cad.nodules.labels import vote_counts


def alpha(
    counts: np.ndarray, patients: np.ndarray, ordered: bool, bootstrap: Bootstrap
) -> np.ndarray:
    """Return Krippendorff's alpha in the sample and each resample.

    `counts` is (nodules, ratings), with at least two votes for each nodule.
    """
    levels = counts.shape[1]
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(levels))
    pairs /= counts.sum(axis=1)[:, None, None] - 1
    observed = bootstrap.sums(patients, pairs.reshape(-1, levels**2)).reshape(-1, levels, levels)
    totals = observed.sum(axis=2)
    ranks = totals.cumsum(axis=1) - totals / 2
    gaps = np.square(ranks[:, :, None] - ranks[:, None, :]) if ordered else 1 - np.eye(levels)
    expected = (totals[:, :, None] * totals[:, None, :] * gaps).sum(axis=(1, 2))
    seen = (totals.sum(axis=1) - 1) * (observed * gaps).sum(axis=(1, 2))
    return np.asarray(1 - seen / np.where(expected > 0, expected, np.nan))


def rating_agreement(
    annotations: pd.DataFrame, scales: Iterable[Scale], bootstrap: Bootstrap
) -> pd.DataFrame:
    """Return a row for each rating, from the nodules with at least two votes."""
    rows, patient_of = [], annotations.groupby("nodule_id")["patient_id"].first()
    for scale in scales:
        table = vote_counts(annotations, scale)
        table = table[table.sum(axis=1) > 1]
        counts, patients = table.to_numpy(), patient_of[table.index]
        values = alpha(counts, patients, scale.ordered, bootstrap)
        n = table.sum(axis=1)
        rows.append(
            {
                "rating": scale.name,
                "scale": "ordinal" if scale.ordered else "nominal",
                "nodules": len(table),
                **estimate_columns("alpha", estimate(values)),
                "pairs_equal": ((table * (table - 1)).sum(axis=1) / (n * (n - 1))).mean(),
            }
        )
    return pd.DataFrame(rows)


def outline_agreement(
    nodules: pd.DataFrame, annotations: pd.DataFrame, bootstrap: Bootstrap
) -> dict[str, float]:
    """Return the mean Dice overlap, and the upper limit of agreement for two readers' volumes.

    Readers are taken in no order, so there is no bias, and the lower limit is 1 / upper.
    """
    nodules = nodules[nodules["dice"].notna()]
    measured = annotations[annotations["votes"] & (annotations["volume_mm3"] > 0)]
    logs = np.log(measured["volume_mm3"]).groupby(measured["nodule_id"])
    freedom = nodules["nodule_id"].map(logs.size() - 1)
    squares = freedom * nodules["nodule_id"].map(logs.var())
    variance = bootstrap.means(
        nodules.assign(squares=squares, n=freedom).fillna({"squares": 0, "n": 0}), ["squares"]
    )
    dice = bootstrap.means(nodules.assign(n=1), ["dice"])
    limit = np.exp(1.96 * np.sqrt(2 * variance))
    return {
        "nodules": len(nodules),
        **estimate_columns("dice", estimate(dice[:, 0])),
        **estimate_columns("volume_ratio", estimate(limit[:, 0])),
    }


def outlines_by_size(
    nodules: pd.DataFrame, annotations: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    sizes = [(group, rows) for way, group, rows in subgroups(nodules) if way == "Diameter"]
    return pd.DataFrame(
        {"diameter": group, **outline_agreement(rows, annotations, bootstrap)}
        for group, rows in [("all", nodules), *sizes]
    )


def subgroup_agreement(
    nodules: pd.DataFrame, dataset: Dataset, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Return a row for each subgroup and rating, with the subgroup's agreement on outlines."""
    parts, annotations = [], dataset.annotations
    for way, group, members in [("All", "all", nodules), *subgroups(nodules)]:
        if way != BY_LABEL and (members["n_readers"] > 1).any():
            own = annotations[annotations["nodule_id"].isin(members["nodule_id"])]
            outlines = outline_agreement(members, own, bootstrap)
            del outlines["nodules"]
            parts.append(
                rating_agreement(own, dataset.scales.values(), bootstrap).assign(
                    by=way, group=group, **outlines
                )
            )
    return pd.concat(parts).set_index(["by", "group"]).reset_index()
