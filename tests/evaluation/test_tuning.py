import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from lidc_cad.errors import InputError
from lidc_cad.evaluation.fitting import fit
from lidc_cad.evaluation.metrics import rps
from lidc_cad.models import BeliefTreeClassifier
from lidc_cad.models.inner_folds import inner_folds
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.models import TUNING_FOLDS
from lidc_cad.settings.project import checked

LEAVES = {"min_samples_leaf": [5, 40, 300]}


def model(kind="bdt", **settings):
    return checked(Experiment, {"models": [{"type": kind, **settings}]}).models[1]


def first_patients(data):
    return pd.factorize(data.nodules.ids["patient_id"])[0] < 220


def test_it_chooses_as_scikit_learns_grid_search_does_on_folds_by_patient(training_set):
    training, cases = first_patients(training_set), training_set.nodules
    fitted = fit(model(tune=LEAVES), training_set, training, 7)
    held_out = inner_folds(training.sum(), cases.ids["patient_id"][training], TUNING_FOLDS, 7)
    search = GridSearchCV(
        BeliefTreeClassifier(),
        LEAVES,
        scoring=lambda tree, X, y: -rps(y, tree.predict_proba(X)).sum(),
        cv=PredefinedSplit(np.argmax(list(held_out), axis=0)),
    ).fit(cases.X[training], cases.shares[training])
    theirs = -search.cv_results_["mean_test_score"] * TUNING_FOLDS / training.sum()
    assert [trial.score for trial in fitted.trials] == pytest.approx(theirs, rel=1e-3)
    assert fitted.estimator.min_samples_leaf == search.best_params_["min_samples_leaf"] == 40


@pytest.mark.parametrize(
    "settings",
    [
        {"tune": LEAVES},
        {"kind": "tdt_annotations", "tune": {"prune": [True, False]}},
        {
            "kind": "sklearn",
            "estimator": "sklearn.neighbors.KNeighborsClassifier",
            "tune": {"n_neighbors": [1, 30]},
        },
        {"kind": "readable", "features": ["size"]},
    ],
)
def test_held_out_nodules_have_no_say(training_set, settings):
    training, rng = first_patients(training_set), np.random.default_rng(0)

    def spoilt(cases):
        is_kept = training[cases.nodule, None]
        X, shares = (
            np.where(is_kept, each, rng.permutation(each)) for each in (3 * cases.X, cases.shares)
        )
        return cases._replace(X=np.where(is_kept, cases.X, X), shares=shares)

    other = training_set._replace(
        nodules=spoilt(training_set.nodules), annotations=spoilt(training_set.annotations)
    )
    first, second = (fit(model(**settings), each, training, 0) for each in (training_set, other))
    assert first.trials == second.trials
    assert len({trial.score for trial in first.trials}) == len(first.trials)
    np.testing.assert_array_equal(
        *(each.predict(training_set.nodules.X) for each in (first, second))
    )


@pytest.mark.parametrize("settings", [{"tune": LEAVES}, {"kind": "readable"}])
def test_on_shuffled_labels_the_prior_is_not_beaten(training_set, settings):
    training, cases = first_patients(training_set), training_set.nodules
    shares = np.random.default_rng(0).permutation(cases.shares)
    fitted = fit(
        model(**settings), training_set._replace(nodules=cases._replace(shares=shares)), training, 0
    )
    gains = rps(shares, shares[training].mean(axis=0)) - rps(shares, fitted.predict(cases.X))
    assert gains[~training].mean() < gains[~training].std() / np.sqrt((~training).sum())


@pytest.mark.parametrize(
    ("tune", "message"),
    [
        ({"min_leaf": [1, 2]}, r"tune: min_leaf is none of its own settings \(criterion"),
        ({"features": [["size"]]}, "features is none of its own"),
        ({"min_samples_leaf": [5, 0]}, "min_samples_leaf cannot be 0"),
        ({"min_samples_leaf": []}, "tune"),
        ({"min_samples_leaf": list(range(1, 300))}, "more than 200 combinations"),
    ],
)
def test_bad_settings_are_explained(tune, message):
    with pytest.raises(InputError, match=message):
        model(tune=tune)
