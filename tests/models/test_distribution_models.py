import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.special import expit
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise
from sklearn.utils.estimator_checks import parametrize_with_checks

from lidc_cad import models
from lidc_cad.evaluation.metrics import rps
from lidc_cad.models import ordinal
from lidc_cad.models.inner_folds import inner_folds
from lidc_cad.models.normal_scores import knots, normal_scores
from lidc_cad.models.svm import couple

RNG = np.random.default_rng(0)
X = RNG.normal(size=(900, 4))
TRUE = np.diff(
    expit(np.array([-2, -0.5, 1, 2.5]) - (1.5 * X[:, 0] - X[:, 1])[:, None]), prepend=0, append=1
)
Y = RNG.multinomial(4, TRUE) / 4
TRAIN, TEST = slice(600), slice(600, None)


@parametrize_with_checks(
    [
        models.BeliefForestClassifier(10, max_features=1),
        models.CoupledSVMClassifier(),
        models.OrdinalClassifier(),
        models.KernelRidgeClassifier(),
        models.StackedClassifier(("forest", "kernel")),
        models.ActiveEnsembleClassifier(("kernel", "forest"), batch=150),
        models.ScikitLearnClassifier(),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "name",
    [n for n in models.__all__ if n[:3] not in ("C45", "Pri", "Rpr", "Tou") and "Tree" not in n],
)
def test_recovers_the_true_distributions(name):
    model = getattr(models, name)()
    if hasattr(model, "random_state"):
        model.set_params(random_state=0)
    if hasattr(model, "max_features"):
        model.set_params(max_features=1.0)  # a third of four features would leave no choice
    predicted = model.fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])
    assert predicted.min() >= 0
    assert predicted.sum(axis=1) == pytest.approx(1)
    assert rps(TRUE[TEST], predicted).mean() < 0.15 * rps(TRUE[TEST], Y.mean(axis=0)).mean()


def test_the_forest_is_as_good_as_scikit_learns_extra_trees(training_set):
    values, shares = training_set.nodules.X, training_set.nodules.shares
    cases, classes = shares[:650].nonzero()
    theirs = ExtraTreesClassifier(
        200,
        criterion="entropy",
        max_features=0.33,
        min_weight_fraction_leaf=4.5 / 650,
        random_state=0,
    )
    theirs.fit(values[cases], classes, sample_weight=shares[cases, classes])
    ours = models.BeliefForestClassifier(random_state=0).fit(values[:650], shares[:650])
    predictions = [model.predict_proba(values[650:]) for model in (ours, theirs)]
    assert np.abs(predictions[0] - predictions[1]).mean() < 0.02
    assert (
        rps(shares[650:], predictions[0]).mean() < 1.02 * rps(shares[650:], predictions[1]).mean()
    )
    assert ours.trees_.cases.min() >= 5


def test_ordinal_gradient_matches_finite_differences():
    start = np.array([0.3, -0.2, 0.1, 0.0, -1.0, 0.5, 1.0, 2.0])
    value, gradient = (lambda p, part=part: ordinal.loss(p, X, Y, 3.0)[part] for part in (0, 1))
    assert check_grad(value, gradient, start) < 1e-5 * np.linalg.norm(gradient(start))


def test_ordinal_with_two_classes_is_logistic_regression():
    y, Z = Y.argmax(axis=1) > 1, normal_scores(X, knots(X))
    expected = LogisticRegression(C=0.1, tol=1e-8).fit(Z, y).predict_proba(Z)
    np.testing.assert_allclose(
        models.OrdinalClassifier().fit(X, y).predict_proba(X), expected, atol=1e-3
    )


def test_kernel_ridge_equals_scikit_learns():
    model = models.KernelRidgeClassifier(random_state=0).fit(X, Y)
    kernel = pairwise.rbf_kernel(model.cases_ * model.stretch_, gamma=0.3)
    theirs = KernelRidge(alpha=0.7, kernel="precomputed").fit(kernel, Y - Y.mean(axis=0))
    np.testing.assert_allclose(model.weights_, theirs.dual_coef_, atol=1e-9)


def test_coupling_inverts_consistent_pairwise_probabilities():
    first, second = np.triu_indices(5, 1)
    np.testing.assert_allclose(
        couple(TRUE[:, first] / (TRUE[:, first] + TRUE[:, second]), 5), TRUE, atol=1e-6
    )


def test_the_stack_prefers_the_right_model_and_judges_it_out_of_fold():
    stack = models.StackedClassifier(("forest", "ordinal"), random_state=0).fit(X, Y)
    assert stack.weights_[1] > 0.7
    # Twins in one group: were they split, the forest would recall a twin's random label.
    twins, noise = X[:100].repeat(6, axis=0), Y[100:200].repeat(6, axis=0)
    errors = [
        rps(
            noise,
            models.StackedClassifier(["forest"], random_state=0)
            .fit(twins, noise, groups)
            .out_of_fold_,
        ).mean()
        for groups in (np.arange(100).repeat(6), None)
    ]
    assert errors[0] > rps(noise, noise.mean(axis=0)).mean() > errors[1]


def test_inner_folds_keep_groups_whole():
    groups = RNG.integers(0, 30, 200)
    folds = np.array(list(inner_folds(200, groups, 3, 0)))
    assert (folds.sum(axis=0) == 1).all()
    assert all(set(groups[fold]).isdisjoint(groups[~fold]) for fold in folds)


def test_the_active_ensemble_sees_only_the_labels_it_asks_for():
    def fit(y, **settings):
        return models.ActiveEnsembleClassifier(budget=100, random_state=0, **settings).fit(X, y)

    first, hidden = fit(Y), np.tile(np.eye(5)[0], (len(Y), 1))
    hidden[first.picked_] = Y[first.picked_]
    np.testing.assert_array_equal(first.predict_proba(X), fit(hidden).predict_proba(X))

    start = models.ActiveEnsembleClassifier(budget=50, random_state=0).fit(X, Y)
    wanted = [row for row in start.suggest(X) if row not in start.picked_]
    assert first.picked_[50:].tolist() == wanted[:50]
    assert set(fit(Y, strategy="random").picked_) != set(first.picked_)


@pytest.mark.parametrize(
    "name", ["sklearn.neighbors.KNeighborsClassifier", "sklearn.svm.LinearSVC"]
)
def test_classifiers_without_weights_or_probabilities(name):
    model = models.ScikitLearnClassifier(name).fit(X[TRAIN], Y[TRAIN])
    assert model.predict_proba(X[TEST]).sum(axis=1) == pytest.approx(1)
    assert model.score(X[TEST], Y[TEST]) > 0.35
