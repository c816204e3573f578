"""Matching diagnoses to nodules, and what the sheet's codes mean."""

import pandas as pd

from lidc_cad.core.records import Exclusion

CLASS_OF_CODE = {0: "indeterminate", 1: "benign", 2: "malignant", 3: "malignant"}
CODE_NAMES = {0: "unknown", 1: "benign", 2: "primary lung cancer", 3: "metastatic cancer"}
METHOD_NAMES = {
    0: "unknown",
    1: "stable for two years",
    2: "biopsy",
    3: "surgical resection",
    4: "progression or response",
}


def match_diagnoses(
    diagnoses: pd.DataFrame, nodules: pd.DataFrame
) -> tuple[pd.DataFrame, list[Exclusion]]:
    """Match patients who have one outlined nodule and at most one in the sheet.

    The sheet's nodule numbers do not refer to the XML, so no other match is safe.
    """
    outlined = diagnoses["patient_id"].map(nodules["patient_id"].value_counts()).fillna(0)
    reason = pd.Series("", index=diagnoses.index).case_when(
        [
            (outlined == 0, "diagnosis of a patient with no outlined nodule"),
            (outlined > 1, "diagnosis of a patient with several outlined nodules"),
            (diagnoses["listed_nodules"] > 1, "diagnosis of several nodules where one is outlined"),
            (diagnoses["code"].isna(), "diagnosis left blank"),
        ]
    )
    matched = nodules[["nodule_id", "patient_id"]].merge(diagnoses[reason == ""], on="patient_id")
    matches = matched[["nodule_id", "patient_id", "level"]].assign(
        code=matched["code"].astype(int),
        diagnosis=matched["code"].map(CLASS_OF_CODE),
        finding=matched["code"].map(CODE_NAMES),
        method=matched["method"].fillna(0).map(METHOD_NAMES),
    )
    unmatched = reason != ""
    return matches, list(map(Exclusion, diagnoses["patient_id"][unmatched], reason[unmatched]))
