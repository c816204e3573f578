"""Columns of a `feature_table` that give the label away."""

import numpy as np
import pandas as pd
import pytest

from lidc_cad.datasets.lidc import bundle
from lidc_cad.datasets.lidc.scales import SCALES
from lidc_cad.errors import InputError
from lidc_cad.evaluation.cohort import training_cohort
from lidc_cad.evaluation.leaks import gives_away
from lidc_cad.nodules.labels import distributions
from lidc_cad.settings.experiment import Experiment

DISGUISES = {
    "mean": lambda ratings: ratings.mean(),
    "noisy mean": lambda ratings: (
        ratings.mean() + np.random.default_rng(0).normal(0, 0.35, ratings.ngroups)
    ),
    "falling function": lambda ratings: 1000 * np.exp(-3 * ratings.mean()),
    "median": lambda ratings: ratings.median(),
    "binary": lambda ratings: ratings.median() > 3,
    "three classes, out of order": lambda ratings: np.sign(ratings.median() - 3).map(
        {-1: 0, 1: 1, 0: 2}
    ),
    "noisy class": lambda ratings: (
        (ratings.median() > 3) + np.random.default_rng(0).normal(0, 0.02, ratings.ngroups)
    ),
    "sum": lambda ratings: ratings.sum(),
    "highest": lambda ratings: ratings.max(),
    "spread": lambda ratings: ratings.std(ddof=0),
    "one reader": lambda ratings: ratings.first(),
    "one reader, recoded": lambda ratings: ratings.last().map({1: 7, 2: 0, 3: 9, 4: 2, 5: 4}),
    "share of 5": lambda ratings: ratings.agg(lambda votes: (votes == 5).mean()),
}


@pytest.mark.parametrize("nodules", [150, 2000])
@pytest.mark.parametrize("disguise", DISGUISES)
def test_the_label_is_found_in_any_disguise(annotations, disguise, nodules):
    ratings = annotations.query("votes").groupby("nodule_id")["malignancy"]
    column = DISGUISES[disguise](ratings).astype(float).head(nodules)
    table = pd.DataFrame({"honest": np.arange(nodules) % 7, "f17": column})
    shares = distributions(annotations, SCALES["malignancy"]).loc[column.index].to_numpy()
    assert (
        gives_away(table, shares, ratings.size().head(nodules).to_numpy(), ordered=True)[0] == "f17"
    )


@pytest.mark.parametrize("rating", SCALES)
def test_no_image_feature_is_taken_for_a_label(annotations, rating):
    features = bundle.all_features("largest").set_axis(annotations["nodule_id"])
    features = features[annotations["largest"].to_numpy()]
    shares = distributions(annotations, SCALES[rating]).reindex(features.index).dropna()
    for nodules in (3, 12, 30, 100, len(shares)):
        rows = shares.sample(nodules, random_state=0)
        readers = annotations.query("votes").groupby("nodule_id").size()[rows.index].to_numpy()
        given = features.loc[rows.index], rows.to_numpy(), readers
        assert gives_away(*given, SCALES[rating].ordered) is None


@pytest.mark.parametrize("key", ["nodule_id", "annotation_id"])
def test_a_table_with_such_a_column_is_refused(lidc, annotations, tmp_path, key):
    annotations.groupby(key)["malignancy"].mean().rename("Deep 7").to_csv(tmp_path / "own.csv")
    with pytest.raises(InputError, match=r"own\.csv: deep_7 gives the label away"):
        training_cohort(lidc, Experiment(feature_table=str(tmp_path / "own.csv")))
