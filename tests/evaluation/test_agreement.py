"""Alpha and the ICC against other packages, and every kind of interval on simulated patients."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lidc_cad.core.predictions import MAIN_METRICS
from lidc_cad.datasets.lidc.scales import SCALES
from lidc_cad.evaluation import agreement
from lidc_cad.evaluation.comparisons import paired
from lidc_cad.evaluation.intervals import Bootstrap, estimate
from lidc_cad.evaluation.stability import distinct, icc, stability_table

PATIENTS = 400


def test_alpha_equals_krippendorffs_on_lidc(annotations):
    ours = agreement.rating_agreement(
        annotations, SCALES.values(), Bootstrap(annotations["patient_id"], 0)
    )
    assert ours["scale"].value_counts().to_dict() == {"ordinal": 7, "nominal": 2}
    for row in ours.itertuples():
        grid = annotations.query("votes").pivot(
            index="reader", columns="nodule_id", values=row.rating
        )
        on_scale = grid.where(grid <= len(SCALES[row.rating].levels)).to_numpy(float)
        theirs = krippendorff.alpha(on_scale, level_of_measurement=row.scale)
        assert row.alpha == pytest.approx(theirs, abs=1e-12)
        assert row.alpha_low < row.alpha < row.alpha_high


def test_icc_equals_pingouins_on_lidc(training_set):
    import pingouin

    cases = training_set.annotations
    rows = np.bincount(cases.nodule)[cases.nodule] == 4  # pingouin needs equal panels
    X, nodules = cases.X[rows][:, ::8], cases.nodule[rows]
    for column, ours in zip(X.T, icc(X, nodules), strict=True):
        long = pd.DataFrame({"nodule": nodules, "value": column})
        long["reader"] = long.groupby("nodule").cumcount()
        theirs = pingouin.intraclass_corr(long, "nodule", "reader", "value")["ICC"][0]
        assert ours == pytest.approx(theirs, abs=1e-9)


def test_icc_of_unequal_panels_follows_from_scipys_f(training_set):
    cases = training_set.annotations
    groups = [v for _, v in pd.Series(cases.X[:, 7]).groupby(cases.nodule) if len(v) > 1]
    f, n = stats.f_oneway(*groups).statistic, np.array(list(map(len, groups)))
    readers = (n.sum() - (n**2).sum() / n.sum()) / (len(n) - 1)
    assert icc(cases.X, cases.nodule)[7] == pytest.approx((f - 1) / (f - 1 + readers))


def test_of_redundant_features_the_first_in_line_stays():
    a, b = np.random.default_rng(0).normal(size=(2, 50))
    X = np.column_stack([a, np.exp(a), b, -b, 0 * a])
    assert distinct(X, np.array([1, 0, 2, 3, 4]), 0.9).tolist() == [1, 2, 4]


def simulate(rng, patients=PATIENTS):
    """Nodules that resemble their patient's others, read by 2 to 4 readers. The ICC is 0.6."""
    patient = np.arange(patients).repeat(rng.integers(1, 5, patients))
    truth = np.sqrt(0.3) * (rng.normal(size=patients)[patient] + rng.normal(size=len(patient)))
    nodule = np.arange(len(patient)).repeat(rng.integers(2, 5, len(patient)))
    return patient.astype(str), nodule, truth[nodule] + rng.normal(0, np.sqrt(0.4), len(nodule))


def counts_of(nodule, values):
    ratings = np.digitize(values, [-1.2, -0.4, 0.4, 1.2])
    return np.bincount(5 * nodule + ratings, minlength=5 * nodule.max() + 5).reshape(-1, 5)


def alpha_interval(ordered):
    def interval(patient, nodule, values, bootstrap):
        counts = counts_of(nodule, values)
        return estimate(agreement.alpha(counts, patient, ordered, bootstrap))[1:]

    counts = counts_of(*simulate(np.random.default_rng(0), 100_000)[1:])
    level = "ordinal" if ordered else "nominal"
    return interval, krippendorff.alpha(value_counts=counts, level_of_measurement=level)


def icc_interval(patient, nodule, values, bootstrap):
    table = stability_table(pd.DataFrame({"x": values}), nodule, patient[nodule], bootstrap)
    return table.loc[0, ["icc_low", "icc_high"]]


def limit_interval(patient, nodule, values, bootstrap):
    nodules = pd.DataFrame({"patient_id": patient, "n_readers": 2, "dice": 1.0})
    drawn = pd.DataFrame({"nodule_id": nodule, "votes": True, "volume_mm3": np.exp(values)})
    row = agreement.outline_agreement(nodules.reset_index(names="nodule_id"), drawn, bootstrap)
    return row["volume_ratio_low"], row["volume_ratio_high"]


def difference_interval(patient, nodule, values, bootstrap):
    rows = pd.DataFrame({"patient_id": patient, "n": 1}).reset_index(names="nodule_id")
    score = pd.Series(values).groupby(nodule).first()
    first, second = (
        rows.assign(**dict.fromkeys(MAIN_METRICS, s)) for s in (2 * score + 0.1, score)
    )
    row = next(paired(first, second, bootstrap))
    return row["difference_low"], row["difference_high"]


CASES = {
    "ordinal alpha": lambda: alpha_interval(True),
    "nominal alpha": lambda: alpha_interval(False),
    "icc": lambda: (icc_interval, 0.6),
    "limit of agreement": lambda: (limit_interval, np.exp(1.96 * np.sqrt(0.8))),
    "paired difference": lambda: (difference_interval, 0.1),
}


@pytest.mark.parametrize("studies", [600, pytest.param(3000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", CASES)
def test_intervals_cover_the_truth_93_to_97_times_in_100(case, studies):
    (interval, truth), rng = CASES[case](), np.random.default_rng(1)
    bootstrap = Bootstrap(np.arange(PATIENTS).astype(str), 0)
    intervals = [interval(*simulate(rng), bootstrap) for _ in range(studies)]
    coverage = np.mean([low <= truth <= high for low, high in intervals])
    print(f"{case}: {coverage:.1%}")
    assert 0.93 <= coverage <= 0.97
