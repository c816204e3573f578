"""Each named reader against the other readers of the same nodules."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lidc_cad.core.scale import Scale
from lidc_cad.core.spelling import in_order
from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns
from lidc_cad.nodules.labels import one_hot, ranks, vote_counts, votes


def reader_agreement(
    annotations: pd.DataFrame, scales: Iterable[Scale], bootstrap: Bootstrap
) -> pd.DataFrame:
    """Return a row for each rating and reader, from the nodules that others rated too.

    `lean` is the reader's rank less the others' mean rank. `kappa` is Cohen's, between the reader
    and a random one of the others, with quadratic weights if the scale is ordered.
    """
    rows = []
    for scale in scales:
        levels, cast = len(scale.levels), votes(annotations, scale)
        own = one_hot(ranks(cast, scale), levels)
        others = vote_counts(annotations, scale).loc[cast["nodule_id"]].to_numpy() - own
        steps = np.subtract.outer(range(levels), range(levels))
        gaps = steps**2 if scale.ordered else steps != 0
        for reader in in_order(cast["reader"]):
            is_own = (cast["reader"] == reader).to_numpy()
            shared = is_own & others.any(axis=1)
            rest = others[shared] / others[shared].sum(axis=1, keepdims=True)
            pairs = (own[shared, :, None] * rest[:, None, :]).reshape(-1, levels**2)
            counts = bootstrap.sums(cast["patient_id"][shared], pairs).reshape(-1, levels, levels)
            with np.errstate(invalid="ignore", divide="ignore"):  # NaN without any pair
                seen = counts / counts.sum(axis=(1, 2), keepdims=True)
                by_chance = seen.sum(axis=2, keepdims=True) * seen.sum(axis=1, keepdims=True)
                kappa = 1 - (seen * gaps).sum(axis=(1, 2)) / (by_chance * gaps).sum(axis=(1, 2))
            lean = (seen * steps).sum(axis=(1, 2)) * (1 if scale.ordered else np.nan)
            rows.append(
                {
                    "rating": scale.name,
                    "reader": reader,
                    "rated": is_own.sum(),
                    "shared": shared.sum(),
                    **estimate_columns("lean", estimate(lean)),
                    **estimate_columns("kappa", estimate(kappa)),
                    "pairs_equal": seen[0].trace(),
                }
            )
    return pd.DataFrame(rows)
