"""Where two of radiologists, model and diagnosis agree, what the third says: Tables 5 to 7."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.papers.zinovev2012.classes import CLASSES

# By table: the agreeing pair, then the source that it is set against.
SOURCES_BY_TABLE = {
    5: ("radiologists", "diagnosis", "model"),
    6: ("radiologists", "model", "diagnosis"),
    7: ("diagnosis", "model", "radiologists"),
}


class Agreement(NamedTuple):
    counts: np.ndarray  # the pair's class by the third source's, in the order of CLASSES
    agree: int
    total: int
    false_negatives: int
    false_positives: int

    def summary(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in self._fields[1:]}


def confusion_matrix(diagnosed: pd.DataFrame, table: int) -> Agreement:
    first, second, third = SOURCES_BY_TABLE[table]
    agreed = diagnosed[diagnosed[first] == diagnosed[second]]
    counts = np.array(
        [[((agreed[first] == a) & (agreed[third] == b)).sum() for b in CLASSES] for a in CLASSES]
    )
    by_diagnosis = counts.T if third == "diagnosis" else counts
    tallies = counts.trace(), counts.sum(), by_diagnosis[-1, 0], by_diagnosis[0, -1]
    return Agreement(counts, *map(int, tallies))
