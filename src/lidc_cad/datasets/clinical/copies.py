"""Rows of a table that repeat each other's measurements, as one patient's rows do.

Two patients may well have the same age and weight, so an agreement is weighed in bits: 10 bits are
a chance of one in 1,024. Rows that belong together are given equal keys.
"""

import numpy as np
import pandas as pd

from lidc_cad.datasets.clinical.cells import FEW_VALUES

_MOST_COLUMNS = 40  # that are compared one by one; the finest are taken


def equal_rows(features: pd.DataFrame, bits: pd.Series, is_strict: bool) -> pd.Series:
    """Give the same key to rows that are equal in every feature.

    `is_strict` is for tables with other links, where one chance match could start a chain. It
    asks that no two rows would agree by chance; otherwise, that few would.
    """
    rows = len(features)
    is_rare = features[bits.index].notna() @ bits > np.log2(rows**2 if is_strict else 10 * rows)
    if not is_rare.any():
        return pd.Series(np.nan, features.index)
    return features.groupby(list(features), dropna=False).ngroup().where(is_rare)


def partly_equal_rows(features: pd.DataFrame, bits: pd.Series) -> list[pd.Series]:
    """Give the same keys to rows that agree in enough measurements, though not in all."""
    bits = bits.nlargest(_MOST_COLUMNS)
    measured, rows = features[bits.index], len(features)
    # A value that many rows have, such as 0, says little however fine it is.
    counts = measured.apply(lambda column: column.map(column.value_counts())).to_numpy(float)
    worth, values = (
        np.minimum(bits.to_numpy(), np.log2(rows / counts) + 3),
        measured.to_numpy(float),
    )
    keys = []
    for first in range(len(bits)):
        order = np.lexsort(np.roll(values, -first, axis=1).T[::-1])
        one, other = values[order[:-1]], values[order[1:]]
        # Each column that is known in both costs a bit, so that many columns give no more matches.
        evidence = np.where(one == other, worth[order[1:]], 0) - ~np.isnan(one + other)
        key = np.empty(rows)
        key[order] = np.cumsum([True, *(evidence.sum(axis=1) <= np.log2(30 * rows**2))])
        keys.append(pd.Series(key, features.index))
    return keys


def measurement_bits(features: pd.DataFrame) -> pd.Series:
    """Return each measurement's worth: the values that fit into twice its middle half, as bits."""
    bits = {}
    for name, column in features.select_dtypes(float).items():
        if (known := column.dropna()).nunique() > FEW_VALUES:
            low, high = known.quantile([0.25, 0.75])
            decimals = next((n for n in range(9) if (known.round(n) == known).mean() >= 0.5), 9)
            bits[name] = np.log2(max(2 * (high - low) * 10**decimals, 1))
    return pd.Series(bits, dtype=float)
