import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from lidc_cad.models import BeliefTreeClassifier, C45Classifier, PriorClassifier


@parametrize_with_checks([BeliefTreeClassifier(), C45Classifier(), PriorClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def naive_tree(X, y, criterion, min_split=10, min_leaf=5):
    """Return a function that predicts one row."""
    best, best_score = None, 0.0
    for feature in range(X.shape[1] if len(X) >= min_split else 0):
        values = np.unique(X[:, feature])
        for threshold in (values[:-1] + values[1:]) / 2:
            left = X[:, feature] <= threshold
            if min(left.sum(), (~left).sum()) < min_leaf:
                continue
            gain = entropy(y.mean(axis=0), base=2) - sum(
                side.mean() * entropy(y[side].mean(axis=0), base=2) for side in (left, ~left)
            )
            score = (
                gain if criterion == "gain" else gain / entropy([left.sum(), (~left).sum()], base=2)
            )
            if gain > 1e-9 and score > best_score + 1e-9:
                best, best_score = (feature, threshold, left), score
    if best is None:
        return lambda row: y.mean(axis=0)
    feature, threshold, left = best
    below, above = (naive_tree(X[side], y[side], criterion) for side in (left, ~left))
    return lambda row: below(row) if row[feature] <= threshold else above(row)


def data(seed, labels, n=70):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(n, 2)), rng.integers(0, 5, n)])
    smooth = np.array([rng.dirichlet(np.exp([a, b, 0, -a])) for a, b, _ in X])
    readers = {"hard": np.ones(n, int), "panel": rng.integers(1, 5, n)}.get(labels)
    return X, smooth if readers is None else rng.multinomial(readers, smooth) / readers[:, None]


@pytest.mark.parametrize("criterion", ["gain", "gain_ratio"])
@pytest.mark.parametrize("labels", ["hard", "panel", "continuous"])
@pytest.mark.parametrize("seed", range(3))
def test_equals_a_naive_version(seed, labels, criterion):
    X, y = data(seed, labels)
    unseen, _ = data(seed + 100, labels)
    predict = naive_tree(X, y, criterion)
    tree = BeliefTreeClassifier(criterion).fit(X, y)
    np.testing.assert_allclose(
        tree.predict_proba(unseen), [predict(row) for row in unseen], atol=1e-12
    )


def test_equals_scikit_learn_on_weighted_copies():
    X, y = data(0, "continuous", n=600)
    X = X.astype(np.float32)
    theirs = DecisionTreeClassifier(criterion="entropy", min_weight_fraction_leaf=19.5 / len(X))
    theirs.fit(X.repeat(4, axis=0), np.tile(range(4), len(X)), sample_weight=y.ravel())
    ours = BeliefTreeClassifier(min_samples_leaf=20).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)


def test_labels_and_their_one_hot_distributions_give_one_tree():
    X, y = data(1, "hard")
    by_label = BeliefTreeClassifier().fit(X, np.array(list("abcd"))[y.argmax(axis=1)])
    by_share = BeliefTreeClassifier().fit(X, y)
    assert by_label.rules() == by_share.rules()
    assert by_label.classes_.tolist() == list("abcd")
    assert by_share.score(X, y) == by_share.score(X, y.argmax(axis=1))


def test_equal_labels_make_a_leaf_and_ties_go_to_the_lowest():
    tree = BeliefTreeClassifier().fit(np.arange(40)[:, None], [[0, 0.5, 0.5]] * 40)
    assert tree.rules() == "always: (0.00, 0.50, 0.50), n = 40"
    assert tree.predict([[3]]).tolist() == [1]
    assert tree.feature_importances_.tolist() == [0]


def test_rules_use_the_frames_names_and_nest():
    X = pd.DataFrame({"noise": 0, "area": range(20)})
    assert BeliefTreeClassifier().fit(X, [0] * 10 + [1] * 5 + [2] * 5).rules().splitlines() == [
        "area <= 9.5: (1.00, 0.00, 0.00), n = 10",
        "area > 9.5",
        "|   area <= 14.5: (0.00, 1.00, 0.00), n = 5",
        "|   area > 14.5: (0.00, 0.00, 1.00), n = 5",
    ]


def test_neighbouring_floats_are_separated():
    X = [[1.0]] * 5 + [[np.nextafter(1.0, 2)]] * 5
    assert BeliefTreeClassifier().fit(X, [0] * 5 + [1] * 5).score(X, [0] * 5 + [1] * 5) == 1


@pytest.mark.parametrize("row", [[0.5, 0.1], [1.5, -0.5], [np.nan, 1]])
def test_refuses_rows_that_are_not_distributions(row):
    with pytest.raises(ValueError, match=r"distribution|NaN"):
        BeliefTreeClassifier().fit([[0], [1]], [[1, 0], row])
