"""Labels and feature filters, as settings of any model."""

import numpy as np
import pytest

from lidc_cad.datasets.lidc.scales import MALIGNANCY
from lidc_cad.errors import InputError
from lidc_cad.evaluation.fitting import fit, kept_columns
from lidc_cad.evaluation.splits import VALIDATION
from lidc_cad.evaluation.targets import targets
from lidc_cad.nodules.labels import one_hot
from lidc_cad.papers.zinovev2012.protocol import split
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.model_types import MODEL_TYPES

PANELS = [[1, 1, 4, 5], [2, 3, 3, 5], [3, 4], [1, 5, 5], [2]]
SHARES = np.array([one_hot(panel, 5).mean(axis=0) for panel in PANELS])
ALL = np.ones(len(PANELS), bool)


def model(kind="bdt", **settings):
    return Experiment(models=[{"type": kind, **settings}]).models[1]


@pytest.mark.parametrize(
    ("label", "ratings"),
    [("mode", [1, 3, 3, 5, 2]), ("median", [2, 3, 3, 5, 2]), ("mean", [3, 3, 3, 4, 2])],
)
def test_consensus_labels(label, ratings):
    assert (
        targets(model(label=label), MALIGNANCY, SHARES, ALL, 0).shares.tolist()
        == one_hot(ratings, 5).tolist()
    )


@pytest.mark.parametrize(
    ("threes", "rows", "high"),
    [
        ("drop", [0, 2, 3, 4], [0, 1, 1, 0]),
        ("low", [0, 1, 2, 3, 4], [0, 0, 1, 1, 0]),
        ("high", [0, 1, 2, 3, 4], [0, 1, 1, 1, 0]),
    ],
)
def test_binary_labels(threes, rows, high):
    made = targets(model(label="binary", threes=threes), MALIGNANCY, SHARES, ALL, 0)
    assert (made.rows.tolist(), made.shares[:, 1].tolist()) == (rows, high)
    np.testing.assert_allclose(made.meanings[1], SHARES[rows][np.array(high, bool)].mean(axis=0))


def test_a_binary_label_needs_both_sides():
    with pytest.raises(InputError, match="both sides"):
        targets(model(label="binary"), MALIGNANCY, SHARES, np.arange(5) > 3, 0)


def test_a_random_reader_is_any_of_the_panel_and_the_same_in_every_fold():
    random = model(label="random_reader")
    draws = np.array(
        [targets(random, MALIGNANCY, SHARES, ALL, seed).shares for seed in range(2000)]
    )
    np.testing.assert_allclose(draws.mean(axis=0), SHARES, atol=0.04)
    assert not draws[:, SHARES == 0].any()
    assert (targets(random, MALIGNANCY, SHARES, np.arange(5) > 1, 7).shares == draws[7, 2:]).all()


@pytest.mark.parametrize("label", ["distribution", "median", "random_reader", "binary"])
@pytest.mark.parametrize("kind", [kind for kind in MODEL_TYPES if kind != "prior"])
def test_any_model_takes_any_label(training_set, kind, label):
    extra = {"sklearn": {"estimator": "sklearn.naive_bayes.GaussianNB"}, "active": {"budget": 60}}
    training = np.arange(len(training_set.scored)) % 6 == 0
    fitted = fit(
        model(kind, label=label, features="size", **extra.get(kind, {})), training_set, training, 0
    )
    shares = fitted.predict(training_set.nodules.X)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    large = training_set.nodules.X[:, 0] > 300
    assert shares[large, 3:].sum(axis=1).mean() > shares[~large, 3:].sum(axis=1).mean() + 0.05


def test_c45_learns_a_distribution_as_its_votes(training_set):
    stump = model("tdt", label="distribution", min_samples_leaf=10**6)
    fitted = fit(stump, training_set, np.ones(len(training_set.scored), bool), 0)
    np.testing.assert_allclose(
        fitted.predict(training_set.nodules.X[:1])[0], training_set.annotations.shares.mean(axis=0)
    )


def test_feature_filters_see_training_data_only(training_set):
    filtered = model(min_stability=0.8, max_correlation=0.9)
    training = np.arange(len(training_set.scored)) < 400

    def scrambled(nodules):
        def change(cases):
            noise = np.random.default_rng(0).normal(0, 1e4, cases.X.shape)
            return cases._replace(
                X=cases.X + noise * nodules[cases.nodule, None] * (np.arange(63) < 30)
            )

        return training_set._replace(
            nodules=change(training_set.nodules), annotations=change(training_set.annotations)
        )

    kept = kept_columns(filtered, training_set, training)
    assert 2 < len(kept) < len(kept_columns(model(min_stability=0.8), training_set, training)) < 63
    assert kept == kept_columns(filtered, scrambled(~training), training)
    assert kept != kept_columns(filtered, scrambled(training), training)
    with pytest.raises(InputError, match="no feature of the model bdt reaches"):
        kept_columns(model(min_stability=1), training_set, training)


def test_a_hold_out_takes_the_place_of_the_validation_share(training_set):
    held_out = (training_set.nodules.ids["patient_id"].str[-1] == "1").to_numpy()
    experiment = Experiment(hold_out={"release": "later"})
    folds = split(training_set._replace(held_out=held_out), experiment, 0, 1)
    assert ((folds == VALIDATION) == held_out).all()
