"""Fitting a tree again on other patients, for `cut_stability`."""

from functools import partial

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.evaluation.fitting import fit
from lidc_cad.evaluation.training_set import TrainingSet
from lidc_cad.models.tree import Tree
from lidc_cad.runtime.processes import in_processes
from lidc_cad.settings.models import Model

RESAMPLES = 20


def resampled_trees(model: Model, data: TrainingSet, seed: int, threads: int) -> list[Tree]:
    """Fit on random halves of the patients, which vary as much as bootstrap resamples do.

    Unlike those, they hold no case twice, which would mislead the search for near neighbours.
    """
    patient = pd.factorize(data.nodules.ids["patient_id"], sort=True)[0]
    rng, count = np.random.default_rng(seed), patient.max() + 1
    halves = (rng.permutation(count)[patient] < count / 2 for _ in range(RESAMPLES))
    tasks = [partial(_tree, model, data, half, seed + at) for at, half in enumerate(halves)]
    return list(filter(None, in_processes(tasks, threads, "resampling")))


def _tree(model: Model, data: TrainingSet, training: np.ndarray, seed: int) -> Tree | None:
    try:
        return fit(model, data, training, seed).tree()
    except InputError:  # half of a small cohort may be too few for the model's filters or label
        return None
