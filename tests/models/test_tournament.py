import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.estimator_checks import parametrize_with_checks

from lidc_cad.models import RpropClassifier, TournamentClassifier, candidates
from lidc_cad.settings.model_classes import BELIEF_CLASSES, PAPER_CLASSES

X, Y = make_moons(240, noise=0.25, random_state=0)


@parametrize_with_checks([RpropClassifier(), TournamentClassifier(["lda", "cart"], rounds=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("hidden", [(), (3,), (4, 2)])
def test_the_perceptrons_gradient_matches_finite_differences(hidden):
    network = RpropClassifier(hidden, decay=0.01, epsilon=0.3, epochs=1).fit(X, Y)
    weights = 2 * np.random.default_rng(0).normal(size=len(network.weights_))
    numeric = approx_fprime(weights, lambda w: network.loss_and_gradient(w, X.T, Y)[0], 1e-7)
    np.testing.assert_allclose(network.loss_and_gradient(weights, X.T, Y)[1], numeric, atol=1e-6)


def test_the_perceptrons_loss_is_the_documented_one_and_it_learns_a_curve():
    network = RpropClassifier(decay=0, epsilon=0.2, epochs=300, random_state=0).fit(X, Y)
    excess = np.maximum(np.abs(network.predict_proba(X)[:, 1] - Y) - 0.2, 0)
    assert network.loss_and_gradient(network.weights_, X.T, Y)[0] == pytest.approx(
        (excess**2).mean()
    )
    assert network.score(X, Y) > LinearDiscriminantAnalysis().fit(X, Y).score(X, Y) + 0.05


def test_shrinkage_is_penalised_discriminant_analysis():
    within = sum((k == Y).mean() * np.cov(X[k == Y].T, bias=True) for k in (0, 1))
    penalty = 0.4 / 0.6 * np.trace(within) / 2
    direction = np.linalg.solve(within + penalty * np.eye(2), X[Y == 1].mean(0) - X[Y == 0].mean(0))
    shrunk = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.4).fit(X, Y)
    np.testing.assert_allclose(0.6 * shrunk.coef_[0], direction)


@pytest.mark.parametrize("name", ["svm", "knn"])
def test_shared_work_gives_each_candidates_own_margins(name):
    data = candidates.Round(X[:160], Y[:160], None, X[150:])  # ten rows have a twin in training
    make, shared = candidates.MODEL_CLASSES[name]
    plain = [trial[1] for trial in candidates.one_by_one(make(2), data)]
    np.testing.assert_allclose([trial[1] for trial in shared(make(2), data)], plain, atol=5e-3)


@pytest.fixture
def rounds(monkeypatch):
    """Record which rows each round tests on."""
    seen, play = [], TournamentClassifier._play

    def spy(self, X, y, shares, tested, seed):
        seen.append(tested)
        play(self, X, y, shares, tested, seed)

    monkeypatch.setattr(TournamentClassifier, "_play", spy)
    return seen


def test_it_is_the_plain_mean_of_eleven_winners_with_the_fewest_errors(rounds):
    ensemble = TournamentClassifier(["lda", "cart", "knn"], random_state=0).fit(X, Y)
    assert [tested.sum() for tested in rounds] == [60] * 11
    assert len({tested.tobytes() for tested in rounds}) == 11
    opinions = []
    for tested, (scaler, winners, best) in zip(rounds, ensemble.results_, strict=True):
        Z = (X - X[~tested].mean(axis=0)) / X[~tested].std(axis=0)
        np.testing.assert_allclose(scaler.transform(X), Z)
        rivals = [
            *candidates.MODEL_CLASSES["knn"].candidates(2),
            *(clone(w.estimator) for w in winners.values()),
        ]
        errors = [
            1 - each.fit(Z[~tested], Y[~tested]).score(Z[tested], Y[tested]) for each in rivals
        ]
        assert winners[best].error == pytest.approx(min(errors))
        opinions.append(winners[best].estimator.predict_proba(Z))
    np.testing.assert_allclose(ensemble.predict_proba(X), np.mean(opinions, axis=0), atol=1e-9)
    np.testing.assert_allclose(
        ensemble.predict_by_class(X)["mixed"], ensemble.predict_proba(X)[:, 1]
    )


def test_groups_stay_on_one_side_of_every_round(rounds):
    groups = np.random.default_rng(0).integers(50, size=len(Y))
    TournamentClassifier(["lda"], random_state=0).fit(X, Y, groups)
    assert all(set(groups[tested]).isdisjoint(groups[~tested]) for tested in rounds)


def test_every_class_plays_with_categories_and_gaps():
    rng = np.random.default_rng(0)
    site = np.where(Y, rng.choice([0, 2], len(Y)), 1)  # no line separates these codes
    table = np.column_stack([np.where(rng.random(len(Y)) < 0.2, np.nan, rng.random(len(Y))), site])
    classes = (*PAPER_CLASSES, *BELIEF_CLASSES)
    assert set(classes) == candidates.MODEL_CLASSES.keys()
    ensemble = TournamentClassifier(classes, 2, categorical_features=[1], random_state=0).fit(
        table, Y
    )
    opinions = ensemble.predict_by_class([[np.nan, 0], [0.5, 1], [0.5, 7]])
    assert list(opinions) == [*classes, "mixed"]
    assert all(p[0] > 0.5 > p[1] for name, p in opinions.items() if name != "lda")
    assert np.isfinite(list(opinions.values())).all()


def test_only_the_belief_models_learn_from_beliefs():
    ensemble = TournamentClassifier(["bdt", "lda"], 2, random_state=0)
    hard, soft = (ensemble.fit(X, Y, beliefs=b).predict_by_class(X) for b in (None, 0.25 + Y / 2))
    assert (hard["lda"] == soft["lda"]).all()
    assert soft["bdt"].max() == pytest.approx(0.75)
