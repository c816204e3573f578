"""The RPS that even a perfect model would score, as a label is the mean of only a few ratings."""

import numpy as np
import pandas as pd

from lidc_cad.evaluation.intervals import estimate, estimate_columns, guarded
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
    patients, groups = (
        outcomes.patients.to_numpy(),
        {str(count): n == count for count in np.unique(n)},
    )
    # Each is (resamples, 3): the predictions, and the sums of their floors and of their scores.
    sums = {
        key: outcomes.bootstrap.sums(patients, values * own[:, None]) for key, own in groups.items()
    }
    with np.errstate(invalid="ignore", divide="ignore"):  # a resample may lack a kind of panel
        if "1" in sums:
            least = min(n[n > 1], default=1)
            variance = least * sums[str(least)][:, 1] / sums[str(least)][:, 0]
            sums["1"][:, 1] = sums["1"][:, 0] * (variance if least > 1 else np.nan)
        sums["all"], groups["all"] = np.sum(list(sums.values()), axis=0), n > 0
        rows = []
        for key, each in sums.items():
            _, floor, model = guarded(each / each[:, :1], len(set(patients[groups[key]]))).T
            row = {"readers": key, "share": 100 * groups[key].mean()}
            for name, means in {
                "floor": floor,
                "model": model,
                "difference": model - floor,
            }.items():
                row |= estimate_columns(name, estimate(means))
            rows.append(row)
    return pd.DataFrame(rows)
