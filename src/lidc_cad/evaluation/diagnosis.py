"""Predicting the diagnosed nodules."""

from functools import cache

import numpy as np
import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.evaluation.cases import Study, feature_matrix
from lidc_cad.evaluation.contestants import Fitted, fit
from lidc_cad.nodules.diagnosis import CLASS_OF_RATING, CLASSES
from lidc_cad.nodules.labels import modal_rating
from lidc_cad.ratings import share_columns
from lidc_cad.settings import Model


def predict_diagnosed(
    diagnosed: pd.DataFrame, features: pd.DataFrame, study: Study, model: Model
) -> pd.DataFrame:
    """Predict each nodule with a model fitted on the whole cohort but for that nodule's patient.

    `diagnosed` holds nodules with their diagnoses. The readers' shares become `readers_p1`...,
    `p1`... become the model's, and `radiologists` and `model` name each one's class.
    """
    patients = study.nodules.ids["patient_id"].to_numpy(str)

    @cache
    def fitted_without(patient: str) -> Fitted:
        if (patients == patient).all():
            raise InputError(f"the cohort has no patient but {patient} to learn from.")
        return fit(model, study, patients != patient)

    columns = share_columns(5)
    X = feature_matrix(features, diagnosed["annotation_id"], study.feature_names)
    predicted = np.zeros((len(X), len(columns)))
    for row, patient in enumerate(diagnosed["patient_id"]):
        # Patients outside the cohort share one model.
        predicted[row] = fitted_without(patient if patient in patients else "").predict(X[[row]])
    return diagnosed.rename(columns={column: f"readers_{column}" for column in columns}).assign(
        **dict(zip(columns, predicted.T, strict=True)),
        radiologists=_classes(diagnosed[columns].to_numpy()),
        model=_classes(predicted),
    )


def _classes(shares: np.ndarray) -> list[str]:
    """Add up each class's ratings first: votes of 1, 3, 4 and 5 lean malignant."""
    members = np.equal.outer(np.array(list(CLASS_OF_RATING.values())), np.array(CLASSES))
    return [CLASSES[mode - 1] for mode in modal_rating(shares @ members)]
