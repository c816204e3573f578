"""A tournament's cases, from rated nodules: a high median rating against a low one."""

from pathlib import Path

import pandas as pd

from lidc_cad.core.names import LIDC
from lidc_cad.core.records import Exclusion
from lidc_cad.core.scale import OUTCOME
from lidc_cad.evaluation.training_set import TrainingSet, columns_of
from lidc_cad.nodules.labels import sides
from lidc_cad.papers.wichard2008.protocol import BinaryCases, Entry
from lidc_cad.settings.tournament import NoduleTournament


def nodule_entry(
    data: TrainingSet, chosen: NoduleTournament, left_out: list[Exclusion], files: dict[str, Path]
) -> Entry:
    (ids, X, shares, _), scale = data.nodules, data.scale
    kept, is_high = sides(shares, scale, chosen.threes)
    values = pd.DataFrame(X, ids["nodule_id"], data.feature_names)
    columns = columns_of(chosen.experiment.lead_model, data.feature_names)
    between = {"drop": 0.5, "low": 0, "high": 1}[chosen.threes]
    weights = [
        0 if each in scale.low else 1 if each in scale.high else between for each in scale.levels
    ]
    classes = ("benign", "malignant") if chosen.predicts_lidc_malignancy else ("low", "high")
    if len(scale.levels) == 2:
        classes = scale.labels[0], scale.labels[1]
    cases = BinaryCases(
        values.iloc[kept, columns],
        is_high[kept],
        classes,
        ids["patient_id"].to_numpy(str)[kept],
        (shares @ weights).clip(0, 1)[kept],
    )
    readers = "radiologists" if chosen.dataset == LIDC else "readers"
    about = (
        f"The class is the side of {scale.middle_in_words} on which the {readers}' median "
        f"{scale.name} rating lies, not a diagnosis."
    )
    about = "The class is the outcome." if scale.name == OUTCOME else about
    about += " A patient's nodules stay on one side."
    undecided = (
        Exclusion(key, f"median rating of {scale.middle_in_words}")
        for key in ids["nodule_id"][~kept]
    )
    return Entry(cases, about, [*left_out, *undecided], files)
