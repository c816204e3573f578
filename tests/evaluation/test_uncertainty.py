import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from lidc_cad.datasets.lidc.scales import MALIGNANCY
from lidc_cad.evaluation import conformal, roc, uncertainty
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.noise_floor import noise_floor
from lidc_cad.nodules.labels import median_rating
from lidc_cad.papers.zinovev2012 import diagnosis_statistics


def outcomes(seed, n=1500, threshold=0.1):
    """Nodules whose readers are drawn from the predicted distributions."""
    rng = np.random.default_rng(seed)
    predicted, readers = rng.dirichlet([1, 2, 3, 1, 0.5], n), rng.integers(1, 5, n)
    truth, patients = (
        rng.multinomial(readers, predicted) / readers[:, None],
        pd.Series(np.arange(n) // 3).astype(str),
    )
    return uncertainty.Outcomes(
        patients, truth, predicted, readers, np.full(n, threshold), Bootstrap(patients, 0)
    )


def ratings_of(cases):
    counts = (cases.truth * cases.n_readers[:, None]).round().astype(int)
    return [np.repeat([1, 2, 3, 4, 5], row) for row in counts]


@pytest.mark.parametrize("level", [0.7, 0.9, 0.97])
def test_conformal_sets_cover_at_their_level_even_for_a_bad_model(level):
    seen, unseen = outcomes(0, 6000), outcomes(1, 6000)
    threshold = conformal.thresholds(seen.truth, seen.predicted[:, ::-1], level)
    covered = (unseen.truth * conformal.sets(unseen.predicted[:, ::-1], threshold)).sum(axis=1)
    assert covered.mean() == pytest.approx(level, abs=0.012)


def test_too_few_nodules_for_the_level_give_every_rating():
    few = outcomes(0, 5)
    assert conformal.sets(few.predicted, conformal.thresholds(few.truth, few.predicted, 0.9)).all()


def test_the_spread_correlation_is_spearmans():
    cases = outcomes(2)
    spreads = uncertainty.spreads(cases)
    variances = [np.var(ratings, ddof=1) for ratings in ratings_of(cases) if len(ratings) > 1]
    assert spreads["observed"].to_numpy() == pytest.approx(variances)
    expected = spearmanr(spreads["predicted"], spreads["observed"]).statistic
    assert uncertainty.spread_correlation(cases)["value"].item() == pytest.approx(expected)


def test_a_held_out_reader_equals_a_naive_loop():
    cases, errors = outcomes(3, 200), []
    for ratings, guess in zip(ratings_of(cases), median_rating(cases.predicted), strict=True):
        rests = [(rating, np.delete(ratings, at)) for at, rating in enumerate(ratings)]
        if len(ratings) > 1:
            errors.append(
                np.mean(
                    [
                        [abs(guess - r), abs(rest - r).mean(), abs(np.median(rest) - r)]
                        for r, rest in rests
                    ],
                    axis=0,
                )
            )
    assert uncertainty.against_a_reader(cases)["value"][:3].tolist() == pytest.approx(
        np.mean(errors, axis=0)
    )


def test_a_perfect_model_is_at_the_noise_floor_whose_interval_covers_the_truth():
    covered = []
    for seed in range(100):
        cases = outcomes(seed, 900)
        below = cases.predicted.cumsum(axis=1)[:, :-1]
        exact = pd.Series((below * (1 - below)).mean(axis=1) / cases.n_readers)
        exact = np.array([*exact.groupby(cases.n_readers).mean(), exact.mean()])
        table = noise_floor(cases)
        assert table["floor"].to_numpy() == pytest.approx(exact, rel=0.25)
        covered.append(table["floor_low"].le(exact) & table["floor_high"].ge(exact))
        covered.append(table["difference_low"].le(0) & table["difference_high"].ge(0))
    assert 0.91 < np.mean(covered) < 0.99


def test_the_floor_needs_no_model_but_does_need_two_readers():
    cases = outcomes(0)
    poor = noise_floor(cases._replace(predicted=cases.predicted[::-1]))
    assert poor["floor"].tolist() == noise_floor(cases)["floor"].tolist()
    assert (poor["difference_low"] > 0).all()
    alone = cases._replace(
        n_readers=np.ones(1500, int), truth=np.eye(5)[cases.truth.argmax(axis=1)]
    )
    assert noise_floor(alone)["floor"].isna().all()


def test_medians_and_weighted_auc_equal_numpys_and_scikit_learns():
    cases = outcomes(5, 300)
    medians = median_rating(cases.truth)
    assert medians.tolist() == [np.median(ratings) for ratings in ratings_of(cases)]
    scores, weights = (
        roc.odds_of_high(cases.predicted, MALIGNANCY).round(1),
        cases.bootstrap.weights(cases.patients)[:20],
    )
    expected = [roc_auc_score(medians > 3, scores, sample_weight=row) for row in weights]
    assert roc.auc(medians > 3, scores, weights) == pytest.approx(expected)


def test_a_patient_is_as_suspicious_as_their_worst_nodule():
    shares = dict(zip(["p1", "p2", "p3", "p4", "p5"], np.eye(5)[[0, 4, 1, 2]].T, strict=True))
    nodules = pd.DataFrame(shares).join(pd.DataFrame(shares).add_prefix("readers_"))
    nodules = nodules.assign(
        patient_id=list("AABC"),
        diagnosis=["benign", "benign", "malignant", "indeterminate"],
        diameter=[9, 4, 6, 1],
        model=["benign", "malignant", "benign", "benign"],
        radiologists="benign",
    )
    cases = diagnosis_statistics.suspicion(nodules)
    assert cases[["patient_id", "model", "size"]].to_numpy().tolist() == [["A", 5, 9], ["B", 2, 6]]
    assert diagnosis_statistics.false_positives(cases) == {
        "cases": 1,
        "first": 1,
        "second": 0,
        "p": 1,
    }


def test_mcnemars_test_counts_discordant_pairs_only():
    cases = pd.DataFrame(
        {"malignant": False, "model_calls": [False] * 6 + [True] * 9, "radiologists_call": True}
    )
    assert diagnosis_statistics.false_positives(cases)["p"] == pytest.approx(2 / 2**6)


def test_confidence_is_the_share_of_the_predicted_class():
    shares = [[0.5, 0.4, 0.1, 0, 0]] * 20 + [[0, 0.2, 0.2, 0.3, 0.3]] * 20
    nodules = pd.DataFrame(shares, columns=["p1", "p2", "p3", "p4", "p5"]).assign(
        patient_id=list(map(str, range(40))),
        model=["benign"] * 20 + ["malignant"] * 20,
        diagnosis="benign",
    )
    result = diagnosis_statistics.confidence(nodules, "diagnosis", 0)
    assert (result["first"], result["second"]) == pytest.approx((0.6, 0.9))
    assert result["p"] < 0.01


def test_a_rare_kind_of_panel_does_not_cost_the_whole_its_interval():
    cases = outcomes(0)
    kept = (cases.n_readers == 4) | ((cases.n_readers == 1) & (np.arange(1500) < 20))
    table = noise_floor(uncertainty.Outcomes(*(each[kept] for each in cases[:5]), cases.bootstrap))
    assert table["floor_low"].isna().tolist() == [True, False, False]
