import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from lidc_cad.evaluation.cut_stability import cut_stability
from lidc_cad.evaluation.metrics import rps
from lidc_cad.features import plain_names
from lidc_cad.models import ReadableTreeClassifier
from lidc_cad.models.small_tree import Search
from lidc_cad.models.tree import LEAF


def searched(bins, targets, leaves, least=1):
    search = Search(
        bins.astype(np.uint8), targets, np.ones(len(bins), bool), least, np.zeros(bins.shape[1])
    )
    tree = search.best(leaves)
    assert sorted(np.hstack([leaf.rows for leaf in tree.leaves])) == list(range(len(bins)))
    return tree, sum(
        np.square(targets[n.rows] - targets[n.rows].mean(axis=0)).sum() for n in tree.leaves
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_search_starts_as_scikit_learn_does_and_never_ends_worse(seed):
    rng = np.random.default_rng(seed)
    bins = rng.integers(0, 12, (400, 5))
    targets = np.sin(bins @ rng.normal(0, 0.2, (5, 3))) + rng.normal(0, 0.1, (400, 3))
    for leaves in (2, 5, 12):
        theirs = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=7).fit(bins, targets)
        greedy = np.square(theirs.predict(bins) - targets).sum()
        tree, error = searched(bins, targets, leaves, least=7)
        assert error == pytest.approx(greedy) if leaves == 2 else error <= greedy + 1e-9
        assert len(tree.leaves) == leaves
        assert min(len(leaf.rows) for leaf in tree.leaves) >= 7


def test_the_search_finds_two_cuts_that_only_pay_together():
    bins = np.array(list(itertools.product(range(4), repeat=3)) * 3)
    targets = ((bins[:, :1] > 1) ^ (bins[:, 1:2] > 1)) + 0.1 * (bins[:, :1] > 1) + 0.1 * bins[:, 2:]
    greedy = DecisionTreeRegressor(max_leaf_nodes=4).fit(bins, targets).predict(bins)
    assert searched(bins, targets, 4)[1] < 0.2 * np.square(greedy - targets[:, 0]).sum()


@pytest.mark.slow
def test_estimator_checks():
    check_estimator(ReadableTreeClassifier(min_samples_leaf=1))


@pytest.fixture(scope="module")
def cases():
    rng = np.random.default_rng(0)
    size = rng.uniform(3, 30, 500)
    X = pd.DataFrame(
        {
            "gabor_sd_0_03": size / 7,
            "mm_longest_diameter": size + rng.normal(0, 0.8, 500),
            "mrf_variance": rng.random(500),
        }
    )
    high = np.select([size < 8, size < 15], [0.1, 0.4], 0.9)
    truth = np.column_stack([(1 - high) ** 2, 2 * high * (1 - high), high**2])
    return X, rng.multinomial(2, truth) / 2, truth


def test_it_has_few_leaves_round_cuts_and_real_counts(cases):
    X, y, truth = cases
    model = ReadableTreeClassifier(max_leaves=4, random_state=0).fit(X[:400], y[:400])
    tree, predicted = model.tree_, model.predict_proba(X[400:])
    assert model.get_n_leaves() == 4 == len(np.unique(model.predict_proba(X), axis=0))
    assert rps(truth[400:], predicted).mean() < 0.1 * rps(truth[400:], y.mean(axis=0)).mean()
    assert all(cut == float(f"{cut:.2g}") for cut in tree.threshold)
    reached = np.bincount([node for row in X[:400].to_numpy() for node in tree.path(row)])
    assert reached.tolist() == tree.cases.tolist()


@pytest.mark.parametrize("cost", [0, 1])
def test_a_familiar_feature_is_preferred_at_its_price(cases, cost):
    model = ReadableTreeClassifier(3, unfamiliar_cost=cost, random_state=0).fit(*cases[:2])
    used = model.feature_names_in_[model.tree_.feature[model.tree_.feature != LEAF]]
    assert (set(used) == {"mm_longest_diameter"}) == bool(cost)


def test_cuts_are_fine_enough_far_from_zero_and_classes_need_no_order():
    values = np.random.default_rng(0).uniform(0, 3, (300, 1))
    labels = np.array(["b", "c", "a"])[values[:, 0].astype(int)]
    model = ReadableTreeClassifier(3, ordered=False, random_state=0).fit(values + 5000, labels)
    assert model.score(values + 5000, labels) > 0.95


def test_a_cut_is_found_again_on_its_own_feature_on_a_related_one_or_not_at_all(cases):
    X, y, _ = cases
    tree = ReadableTreeClassifier(2, unfamiliar_cost=1, random_state=0).fit(X, y).tree_
    cut = tree.threshold[0]
    others = [
        tree._replace(feature=np.array([feature, LEAF, LEAF]), threshold=np.array([at, 0, 0]))
        for feature, at in [(1, cut + 0.5), (0, cut / 7), (1, 28), (2, 0.5)]
    ]
    row = cut_stability(tree, others, X.to_numpy()).iloc[0]
    assert row["nodules":].tolist() == [500, 50, 25, cut + 0.5, cut + 0.5]


def test_plain_names_are_of_real_features_and_fit_the_modality(lidc):
    columns = {*lidc.features("with_outline"), *lidc.features("largest")}
    assert set(plain_names._FAMILIAR) <= columns
    assert plain_names.plain_name("density_calcified_share@pmap").amount(0.059) == "5.9%"
    assert plain_names.plain_name("intensity_sd", is_ct=False) == ("SD of intensity", "SD")
    assert plain_names.are_familiar(["size_area", "glcm_energy"]) == [True, False]
    assert plain_names.are_familiar(["size_area", "mm_area"]) == [False, True]
