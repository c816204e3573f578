"""The RPS that even a perfect model would score, as a label is the mean of only a few ratings."""

import numpy as np
import pandas as pd

from lidc_cad.evaluation.intervals import estimate, estimate_columns
from lidc_cad.evaluation.metrics import rps
from lidc_cad.evaluation.uncertainty import Outcomes


def noise_floor(outcomes: Outcomes) -> pd.DataFrame:
    """Return the floor beside the model's RPS, for each number of readers and for all nodules.

    If n independent readers give the cumulative shares F, then F(1 - F) / (n - 1) is an unbiased
    estimate of their squared error. One reader's is scaled up from the smallest panels that have
    more. The floor itself uses no prediction.
    """
    n, below = outcomes.n_readers, outcomes.truth.cumsum(axis=1)[:, :-1]
    noise = (below * (1 - below)).mean(axis=1) / np.maximum(n - 1, 1)
    values = np.column_stack([np.ones(len(n)), noise, rps(outcomes.truth, outcomes.predicted)])
    patients = outcomes.patients.to_numpy()
    # Each is (resamples, 3): the predictions, and the sums of their floors and of their scores.
    sums = {
        str(count): outcomes.bootstrap.sums(patients[n == count], values[n == count])
        for count in np.unique(n)
    }
    with np.errstate(invalid="ignore", divide="ignore"):  # a resample may lack a kind of panel
        if "1" in sums:
            least = min(n[n > 1], default=1)
            variance = least * sums[str(least)][:, 1] / sums[str(least)][:, 0]
            sums["1"][:, 1] = sums["1"][:, 0] * (variance if least > 1 else np.nan)
        # All nodules are summed afresh, as a rare kind of panel has no resamples of its own.
        sums["all"] = outcomes.bootstrap.sums(patients, values)
        sums["all"][:, 1] += sums["1"][:, 1] if "1" in sums else 0
        rows = [
            {
                "readers": readers,
                "share": 100 * each[0, 0] / len(n),
                **estimate_columns("floor", estimate(each[:, 1] / each[:, 0])),
                **estimate_columns("model", estimate(each[:, 2] / each[:, 0])),
                **estimate_columns("difference", estimate((each[:, 2] - each[:, 1]) / each[:, 0])),
            }
            for readers, each in sums.items()
        ]
    return pd.DataFrame(rows)
