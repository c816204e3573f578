"""A user's own table of features."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.io.user_tables import numbers, plain, read_user_table

KEYS = ("annotation_id", "nodule_id")

# Columns that a table built from this pipeline's own may still have.
_IDS = (*KEYS, "patient_id", "series_uid", "xml_nodule_id")
_COUNTS = "n_(readers|small|non_nodule|unmarked|dissenting)"
_FROM_READERS = re.compile("|".join([_COUNTS, "reader", "votes", "spread", "p[1-9]"]))


def read_feature_table(path: Path, ratings: Collection[str]) -> pd.DataFrame:
    """Return the numbers, indexed by `annotation_id` or, if the table has none, by `nodule_id`.

    A column named as one of the `ratings` is refused.
    """
    text = read_user_table(Path(path), KEYS)
    names = [title for title in text if title not in _IDS]
    for leak in (
        name for name in names if name in map(plain, ratings) or _FROM_READERS.fullmatch(name)
    ):
        raise InputError(f"{path}: {leak} comes from the readers who gave the label. Remove it.")
    if not names or text.empty:
        raise InputError(f"{path} needs rows, and columns of features.")
    key = next(key for key in KEYS if key in text)
    table = numbers(path, text[names]).set_axis(
        pd.Index(text[key].str.capitalize().tolist(), name=key)
    )
    for repeated in table.index[table.index.duplicated()]:
        raise InputError(f"{path}: {repeated!r} has more than one row.")
    return table
