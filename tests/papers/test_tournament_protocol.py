import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_breast_cancer

from lidc_cad.papers.wichard2008.protocol import BinaryCases, play, split
from lidc_cad.papers.wichard2008.scores import MEASURES, holm, repeat_scores, score_models
from lidc_cad.settings.tournament import Protocol


def noise(seed, n=300):
    rng = np.random.default_rng(seed)
    patients = rng.integers(n // 2, size=n).astype(str)
    return BinaryCases(
        pd.DataFrame(rng.normal(size=(n, 4))), rng.random(n) < 0.35, ("a", "b"), patients
    )


def scores_of(cases, **settings):
    protocol = Protocol(**settings)
    runs = (play(cases, protocol, 0, r, "unbalanced")[0] for r in range(protocol.repeats))
    return score_models(pd.concat(runs), 0).set_index("model")


@pytest.mark.parametrize("seed", range(10))
def test_the_seven_measures_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(120) < 0.4
    p = (0.3 * truth + 0.7 * rng.random(120)).round(1)
    false, true, _ = metrics.roc_curve(truth, p, drop_intermediate=False)
    theirs = [
        metrics.accuracy_score(truth, p > 0.5),
        metrics.recall_score(truth, p > 0.5),
        metrics.recall_score(~truth, p <= 0.5),
        metrics.precision_score(truth, p > 0.5),
        metrics.f1_score(truth, p > 0.5),
        metrics.roc_auc_score(truth, p),
        1 - false[true >= 0.95].min(),
    ]
    assert [repeat_scores(truth, p)[name] for name in MEASURES] == pytest.approx(theirs)


def test_holm():
    adjusted = holm(pd.Series([0.04, np.nan, 0.01, 0.03]))
    assert adjusted.tolist() == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)


def test_only_training_data_is_balanced_and_patients_stay_apart():
    cases = noise(0)
    (learnt, tested), (fewer, same) = (
        split(cases, 0.2, 0, 1, t) for t in ("unbalanced", "balanced")
    )
    assert tested.tolist() == same.tolist()
    assert sorted([*learnt, *tested]) == list(range(300))
    assert set(cases.patients[learnt]).isdisjoint(cases.patients[tested])
    assert len(set(cases.patients[tested])) == round(len(set(cases.patients)) / 5)
    assert set(fewer) <= set(learnt)
    assert cases.positive[fewer].sum() == cases.positive[learnt].sum() == len(fewer) / 2


def test_held_out_rows_do_not_reach_each_others_predictions():
    cases, protocol = noise(0), Protocol(models=["knn", "svm"], rounds=2)
    tested = split(cases, 0.2, 0, 1)[1]
    changed = cases.values.copy()
    changed.iloc[tested[1:]] = 1e3
    cases.values.iloc[tested[0], 0] = changed.iloc[tested[0], 0] = np.nan
    before, after = (
        play(cases._replace(values=v), protocol, 0, 1, "unbalanced")[0].loc[0, "p"]
        for v in (cases.values, changed)
    )
    assert before.tolist() == after.tolist()


def test_on_random_labels_auc_is_a_half_within_its_interval():
    scores = scores_of(noise(1), repeats=8, rounds=3)
    assert len(scores) == 9
    assert (scores["auc_low"] < 0.5).all()
    assert (scores["auc_high"] > 0.5).all()


@pytest.mark.slow
def test_over_many_random_tables_the_interval_covers_a_half():
    rows = pd.concat(
        scores_of(noise(seed), models=["logistic"], rounds=1)[:1] for seed in range(200)
    )
    coverage = ((rows["auc_low"] <= 0.5) & (rows["auc_high"] >= 0.5)).mean()
    print(f"coverage: {coverage:.1%}")
    assert coverage >= 0.9


def test_the_mixed_ensemble_reaches_098_on_breast_cancer():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    cases = BinaryCases(X, (y == 0).to_numpy(), ("benign", "malignant"), X.index.to_numpy(str))
    assert scores_of(cases, repeats=3).loc["mixed", "auc_mean"] >= 0.98
