"""Predicting the diagnosed nodules."""

from functools import partial

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.errors import InputError
from lidc_cad.evaluation.fitting import fit
from lidc_cad.evaluation.splits import patient_hash
from lidc_cad.evaluation.training_set import (
    FeatureTables,
    TrainingSet,
    feature_matrix,
    has_features,
)
from lidc_cad.papers.zinovev2012.classes import likeliest_classes
from lidc_cad.runtime.processes import if_forked, in_processes
from lidc_cad.settings.models import Model


def predict_diagnosed(
    dataset: Dataset,
    tables: FeatureTables,
    data: TrainingSet,
    model: Model,
    seed: int,
    threads: int = 1,
) -> pd.DataFrame:
    """Predict the nodules of diagnosed patients, each half by a model fitted without that half.

    The readers' shares become `readers_p1`..., `p1`... become the model's, and `radiologists` and
    `model` name each one's class.
    """
    nodules, patients = dataset.nodules, dataset.diagnosed_patients["patient_id"]
    nodules = nodules[nodules["patient_id"].isin(patients) & nodules["p1"].notna()]
    nodules = nodules[has_features(tables, nodules)]
    columns, X = data.scale.columns, feature_matrix(tables, nodules)
    predicted, tested, tasks = np.zeros((len(X), len(columns))), [], []
    for parity in (0, 1):
        half = [patient for patient in patients if patient_hash(patient) % 2 == parity]
        training = ~data.nodules.ids["patient_id"].isin(half).to_numpy()
        if (rows := nodules["patient_id"].isin(half).to_numpy()).any():
            if not training.any():
                raise InputError("the cohort has too few patients to predict the diagnosed ones.")
            tested.append(rows)
            tasks.append(partial(fit, model, data, training, seed))
    for rows, fitted in zip(
        tested, in_processes(tasks, if_forked(threads), "fitting"), strict=True
    ):
        predicted[rows] = fitted.predict(X[rows])
    return nodules.rename(columns={column: f"readers_{column}" for column in columns}).assign(
        **dict(zip(columns, predicted.T, strict=True)),
        radiologists=likeliest_classes(nodules[columns].to_numpy()),
        model=likeliest_classes(predicted),
    )
