"""Predicting the diagnosed nodules."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.evaluation.cases import Study, Tables, feature_matrix
from lidc_cad.evaluation.contestants import fit
from lidc_cad.evaluation.splits import patient_hash
from lidc_cad.nodules.diagnosis import CLASS_OF_RATING, CLASSES
from lidc_cad.nodules.labels import modal_rating
from lidc_cad.ratings import share_columns
from lidc_cad.settings import Model


def predict_diagnosed(
    nodules: pd.DataFrame,
    patients: Collection[str],
    tables: Tables,
    study: Study,
    model: Model,
    seed: int,
) -> pd.DataFrame:
    """Predict the nodules of diagnosed `patients`, each half by a model fitted without that half.

    The readers' shares become `readers_p1`..., `p1`... become the model's, and `radiologists` and
    `model` name each one's class.
    """
    columns, X = share_columns(5), feature_matrix(tables, nodules)
    predicted = np.zeros((len(X), len(columns)))
    for parity in (0, 1):
        half = [patient for patient in patients if patient_hash(patient) % 2 == parity]
        training = ~study.nodules.ids["patient_id"].isin(half).to_numpy()
        if (rows := nodules["patient_id"].isin(half).to_numpy()).any():
            if not training.any():
                raise InputError("the cohort has too few patients to predict the diagnosed ones.")
            predicted[rows] = fit(model, study, training, seed).predict(X[rows])
    return nodules.rename(columns={column: f"readers_{column}" for column in columns}).assign(
        **dict(zip(columns, predicted.T, strict=True)),
        radiologists=_classes(nodules[columns].to_numpy()),
        model=_classes(predicted),
    )


def class_shares(shares: np.ndarray) -> np.ndarray:
    """Add up the ratings' shares as benign, indeterminate and malignant."""
    return shares @ np.equal.outer(np.array(list(CLASS_OF_RATING.values())), np.array(CLASSES))


def _classes(shares: np.ndarray) -> list[str]:
    """Votes of 1, 3, 4 and 5 lean malignant, though their lowest mode is benign."""
    return [CLASSES[mode - 1] for mode in modal_rating(class_shares(shares))]
