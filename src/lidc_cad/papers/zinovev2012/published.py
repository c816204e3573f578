"""What Zinovev et al. (J Digit Imaging 25:423, 2012) print, for the audit to set ours beside."""

import numpy as np
import pandas as pd

TABLE_4 = pd.DataFrame(
    [
        ("cv", "tdt", "aucdt", 42.82),
        ("cv", "tdt", "accuracy", 33.32),
        ("cv", "tdt_annotations", "accuracy", 39.44),
        ("cv", "bdt", "aucdt", 73.10),
        ("cv", "bdt", "accuracy", 61.58),
        ("validation", "tdt", "aucdt", 40.95),
        ("validation", "tdt", "accuracy", 28.81),
        ("validation", "tdt_annotations", "accuracy", 31.00),
        ("validation", "bdt", "aucdt", 64.16),
        ("validation", "bdt", "accuracy", 49.45),
    ],
    columns=["subset", "model", "metric", "paper"],
)

COUNTS = {"nodules": 914, "annotations": 2204, "diagnosed nodules": 18}

# Agreeing nodules, all nodules, false negatives and false positives.
TABLES_5_TO_7 = {5: (7, 10, 1, 1), 6: (7, 11, 1, 0), 7: (7, 10, 0, 2)}
# The three cases of Table 2.
LEAF_EXAMPLE = np.array([[0.25, 0.75, 0, 0, 0], [0.75, 0.25, 0, 0, 0], [0.75, 0, 0.25, 0, 0]])
