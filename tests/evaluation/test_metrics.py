import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import log_loss

from lidc_cad.evaluation import metrics
from lidc_cad.papers.zinovev2012.classes import CLASSES
from lidc_cad.papers.zinovev2012.confusion import SOURCES_BY_TABLE, confusion_matrix

RNG = np.random.default_rng(0)
TRUTH = RNG.multinomial(4, [0.2] * 5, 300) / 4
PREDICTED = RNG.multinomial(6, [0.2] * 5, 300) / 6


def test_distance_equals_scipys_jensen_shannon():
    expected = jensenshannon(TRUTH, PREDICTED, base=2, axis=1) ** 2
    np.testing.assert_allclose(metrics.distance(TRUTH, PREDICTED), expected, atol=1e-12)


def test_aucdt_is_the_area_under_the_curve():
    thresholds = np.linspace(0, 1, 20001)
    curve = (metrics.distance(TRUTH, PREDICTED) <= thresholds[:, None]).mean(axis=1)
    aucdt = metrics.case_scores(TRUTH, PREDICTED, ordered=True)["aucdt"].mean()
    assert aucdt == pytest.approx(100 * np.trapezoid(curve, thresholds), abs=0.01)


def test_rps_grows_with_the_gap():
    assert metrics.rps(np.eye(5)[[0] * 5], np.eye(5)).tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert np.isnan(metrics.case_scores(TRUTH, PREDICTED, ordered=False)["rps"]).all()


def test_log_loss_equals_scikit_learns_above_the_floor():
    smooth = 0.9 * PREDICTED + 0.02
    expected = log_loss(
        np.tile(range(5), 300), smooth.repeat(5, axis=0), sample_weight=TRUTH.ravel()
    )
    assert metrics.log_loss(TRUTH, smooth).mean() == pytest.approx(expected)


def test_the_three_rules_for_ties():
    scores = metrics.case_scores(np.array([[0.5, 0, 0.5]] * 3), np.eye(3), ordered=True)
    assert scores["accuracy"].tolist() == [100, 0, 0]
    assert scores["accuracy_highest"].tolist() == [0, 0, 100]
    assert scores["accuracy_any"].tolist() == [100, 0, 100]


def test_calibration_error():
    assert metrics.calibration_error(metrics.reliability(TRUTH, TRUTH)) == 0
    overconfident = metrics.reliability(np.array([[0.75, 0.25]]), np.array([[1.0, 0.0]]))
    assert metrics.calibration_error(overconfident) == 0.25


@pytest.mark.parametrize(
    ("table", "counts", "summary"),
    [
        (5, [[1, 1, 1], [0, 1, 0], [1, 0, 5]], (7, 10, 1, 1)),
        (6, [[1, 0, 1], [2, 1, 1], [0, 0, 5]], (7, 11, 1, 0)),
        (7, [[1, 1, 2], [0, 1, 0], [0, 0, 5]], (7, 10, 0, 2)),
    ],
)
def test_the_papers_counts_give_its_false_negatives_and_positives(table, counts, summary):
    rows = [
        (CLASSES[i], CLASSES[i], CLASSES[j])
        for (i, j), n in np.ndenumerate(counts)
        for _ in range(n)
    ]
    agreement = confusion_matrix(
        pd.DataFrame([*rows, CLASSES], columns=SOURCES_BY_TABLE[table]), table
    )
    assert (agreement.counts.tolist(), agreement[1:]) == (counts, summary)
