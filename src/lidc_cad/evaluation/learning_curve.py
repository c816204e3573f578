"""An active ensemble's score as its labels grow, beside picking at random."""

from functools import partial

import numpy as np
import pandas as pd

from lidc_cad.evaluation.fitting import prepare, tuned
from lidc_cad.evaluation.intervals import Bootstrap, estimate_columns
from lidc_cad.evaluation.metrics import rps
from lidc_cad.evaluation.splits import VALIDATION
from lidc_cad.evaluation.training_set import TrainingSet
from lidc_cad.runtime.processes import in_processes
from lidc_cad.settings.models import Model

STRATEGIES = ("disagreement", "random")


def learning_curve(
    data: TrainingSet, model: Model, folds: np.ndarray, seed: int, threads: int
) -> pd.DataFrame:
    """Return the out-of-fold RPS of both strategies, and their paired difference, by batch."""
    tasks = [
        partial(_scores, data, model, strategy, folds, fold, seed + 1)  # the first repeat's seed
        for strategy in STRATEGIES
        for fold in range(1, folds.max() + 1)
    ]
    parts = in_processes(tasks, threads, "learning curve")
    scores = pd.concat(parts)
    bootstrap, rows = Bootstrap(scores["patient_id"], seed), []
    for labels, part in scores.groupby("labels"):
        if part["fold"].nunique() < folds.max():
            continue  # a size that only some folds have enough nodules for
        totals = {
            name: rows.groupby("patient_id", as_index=False)[["rps", "n"]].sum()
            for name, rows in part.groupby("strategy")
        }
        row = {"labels": labels}
        for name in STRATEGIES:
            row |= estimate_columns(name, bootstrap.score(totals[name], "rps"))
        gap, p = bootstrap.difference(totals["disagreement"], totals["random"], "rps")
        rows.append({**row, **estimate_columns("difference", gap), "p": p})
    return pd.DataFrame(rows)


def _scores(
    data: TrainingSet, model: Model, strategy: str, folds: np.ndarray, fold: int, seed: int
) -> pd.DataFrame:
    test, cases = folds == fold, data.nodules
    others = ~test & (folds != VALIDATION)
    fitted, training = prepare(tuned(model, data, others, seed)[0], data, others, seed)
    fitted.estimator.set_params(strategy=strategy, random_state=int(seed) % 2**32)
    held_out = cases.ids.loc[test, ["patient_id"]].assign(strategy=strategy, fold=fold, n=1)
    return pd.concat(
        held_out.assign(labels=labels, rps=rps(cases.shares[test], fitted.predict(cases.X[test])))
        for labels in fitted.estimator.rounds(*training)
    )
