from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lidc_cad.core.predictions import Predictions
from lidc_cad.errors import InputError
from lidc_cad.evaluation.cross_validation import cross_validate
from lidc_cad.evaluation.fitting import fit
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.splits import VALIDATION, is_locked, patient_folds
from lidc_cad.evaluation.training_set import feature_matrix, feature_tables
from lidc_cad.models import engine
from lidc_cad.papers.zinovev2012.diagnosis import predict_diagnosed
from lidc_cad.papers.zinovev2012.protocol import split, splits, stratified_folds
from lidc_cad.settings.experiment import Experiment

SHARES = ["p1", "p2", "p3", "p4", "p5"]


def run_protocol(training_set, experiment, seed, folds=None):
    folds = folds or splits(training_set, experiment, seed)
    return cross_validate(training_set, experiment, folds, seed)[0].table


def tampered(training_set, nodules):
    """Give these nodules, and their annotations, other labels."""

    def change(cases):
        return cases._replace(
            shares=np.where(nodules[cases.nodule, None], np.eye(5)[4], cases.shares)
        )

    return training_set._replace(
        nodules=change(training_set.nodules), annotations=change(training_set.annotations)
    )


def test_the_papers_split_is_90_to_10_and_stratified(training_set):
    folds = split(training_set, Experiment(split="nodule"), seed=0, repeat=1)
    strata = [training_set.n_readers, training_set.nodules.shares.max(axis=1).round(3)]
    counts = pd.crosstab(strata, folds)
    assert counts[VALIDATION].sum() == round(len(folds) / 10)
    assert (counts[VALIDATION] - counts.sum(axis=1) / 10).abs().max() < 2
    assert np.ptp(counts.drop(columns=VALIDATION), axis=1).max() <= 2


def test_patients_stay_on_one_side_by_default_and_repeats_differ(training_set):
    first, second = (split(training_set, Experiment(), seed=0, repeat=repeat) for repeat in (1, 2))
    assert pd.Series(first).groupby(training_set.nodules.ids["patient_id"]).nunique().max() == 1
    assert (first != second).mean() > 0.8


@pytest.mark.parametrize("seed", range(40))
def test_no_fold_is_ever_empty(seed):
    rng = np.random.default_rng(seed)
    units, validation = rng.permutation(12 + seed).astype(str), rng.choice([0, 0.01, 0.3, 0.5])
    for folds in (
        stratified_folds(units, rng.random((len(units), 2)), validation, 6, rng),
        patient_folds(units.repeat(2), validation, 6, seed, repeat=1),
    ):
        assert set(folds) == set(range(0 if validation else 1, 7))


def test_too_few_cases_for_the_folds():
    units = np.arange(10).astype(str)
    with pytest.raises(InputError, match=r"11 nodules.*lower `folds`"):
        stratified_folds(units, np.zeros((10, 1)), 0.1, 10, np.random.default_rng(0))
    with pytest.raises(InputError, match=r"11 patients.*lower `folds`"):
        patient_folds(units, 0.1, 10, seed=0, repeat=1)


@pytest.mark.parametrize("seed", range(20))
def test_a_patient_changes_fold_only_to_fill_an_empty_one(seed):
    patients = np.arange(2000).astype(str)
    among_all = patient_folds(patients, 0.1, 10, seed, repeat=1)
    assert np.bincount(among_all) == pytest.approx([200] + [180] * 10, abs=55)
    few = np.random.default_rng(seed).permutation(2000)[: 11 + 3 * seed]
    moved = patient_folds(patients[few], 0.1, 10, seed, repeat=1) != among_all[few]
    assert moved.sum() == 11 - len(set(among_all[few]))


def test_every_case_is_held_out_once_a_repeat_with_its_nodule(training_set):
    held_out = run_protocol(training_set, Experiment(repeats=2, folds=3), seed=0).query(
        "subset != 'training'"
    )
    counts = held_out.groupby(["model", "repeat"])["annotation_id"].agg(["size", "nunique"])
    assert set(counts.loc[["prior", "tdt", "bdt"]].to_numpy().flat) == {len(training_set.nodules.X)}
    assert set(counts.loc["tdt_annotations"].to_numpy().flat) == {len(training_set.annotations.X)}
    assert held_out.groupby(["repeat", "nodule_id"])["fold"].nunique().max() == 1


@pytest.mark.parametrize("fold", [VALIDATION, 2])
def test_held_out_labels_do_not_reach_their_predictions(training_set, fold):
    models = [
        "tdt",
        "tdt_annotations",
        "bdt",
        {"type": "stack", "name": "best", "members": ["bdt", "ordinal"]},
    ]
    experiment = Experiment(repeats=1, folds=3, models=models, sharpen=2, reports=["uncertainty"])
    folds = split(training_set, experiment, seed=0, repeat=1)
    before, after = (
        run_protocol(s, experiment, 0, [folds])
        for s in (training_set, tampered(training_set, folds == fold))
    )
    outputs = [*SHARES, "conformal_threshold"]
    same = (before[outputs].fillna(0) == after[outputs].fillna(0)).all(axis=1)
    assert same[(before["fold"] == fold) & (before["subset"] != "training")].all()
    assert same.all() == (fold == VALIDATION)


def test_scaling_sees_training_data_only_and_rules_are_in_real_units(training_set):
    training = training_set.nodules.X[:, 0] < 200
    fitted = fit(Experiment().lead_model, training_set, training, 0)
    np.testing.assert_array_equal(fitted.high, training_set.nodules.X[training].max(axis=0))
    tree, X = fitted.tree(), training_set.nodules.X[training]
    np.testing.assert_allclose(engine.predict(tree, X), fitted.predict(X))


def diagnosed_alone(lidc, training_set, **shares):
    """Predict one nodule, as if only its patient had a diagnosis."""
    nodule = lidc.nodules[lidc.nodules["nodule_id"] == training_set.nodules.ids["nodule_id"][0]]
    alone = replace(
        lidc, nodules=nodule.assign(**shares), diagnosed_patients=nodule[["patient_id"]]
    )
    tables = feature_tables(lidc, Experiment(), "with_outline")
    return predict_diagnosed(alone, tables, training_set, Experiment().lead_model, 0)


def test_a_diagnosed_patients_labels_do_not_reach_their_prediction(lidc, training_set):
    patients = training_set.nodules.ids["patient_id"].to_numpy()
    own = patients == patients[0]
    honest, own_changed, others_changed = (
        diagnosed_alone(lidc, each)[SHARES]
        for each in (training_set, tampered(training_set, own), tampered(training_set, ~own))
    )
    assert honest.equals(own_changed)
    assert not honest.equals(others_changed)


@pytest.mark.parametrize(
    ("seed", "repeats"), [(0, 2), *(pytest.param(s, 20, marks=pytest.mark.slow) for s in (1, 2))]
)
def test_with_labels_shuffled_no_model_beats_the_prior(training_set, seed, repeats):
    rng = np.random.default_rng(seed)
    shuffled = training_set._replace(
        nodules=training_set.nodules._replace(shares=rng.permutation(training_set.nodules.shares)),
        annotations=training_set.annotations._replace(
            shares=rng.permutation(training_set.annotations.shares)
        ),
    )
    models = [
        "tdt",
        "tdt_annotations",
        "bdt",
        {"type": "forest", "n_estimators": 30},
        "ordinal",
        {"type": "bdt", "name": "smooth", "min_samples_leaf": 100},
    ]
    experiment = Experiment(split="nodule", repeats=repeats, models=models)
    totals = Predictions(run_protocol(shuffled, experiment, seed), shuffled.scale).patient_totals()
    bootstrap = Bootstrap(totals["patient_id"], seed)
    for (model, subset), rows in totals.query("subset != 'training'").groupby(["model", "subset"]):
        prior = totals[(totals["model"] == "prior") & (totals["subset"] == subset)]
        assert bootstrap.difference(rows, prior, "rps")[0].high >= 0, model


def test_a_class_gets_the_shares_of_all_its_ratings(lidc, training_set):
    predicted = diagnosed_alone(lidc, training_set, p1=0.25, p2=0.0, p3=0.25, p4=0.25, p5=0.25)
    assert predicted["radiologists"].item() == "malignant"


def test_a_missing_value_is_named():
    features = pd.DataFrame({"annotation_id": ["a", "b"], "size_area": [1, np.nan]})
    with pytest.raises(InputError, match=r"mine\.csv has no number for size_area of b"):
        feature_matrix({"mine.csv": features.set_index("annotation_id")}, features)


def test_locked_patients_are_never_learnt_from_and_others_never_scored(training_set):
    ids = training_set.nodules.ids
    scored, locked = ids["patient_id"].str[-1] < "5", ids["patient_id"].map(is_locked)
    training_set = training_set._replace(scored=scored.to_numpy())
    experiment = Experiment(repeats=1, folds=3, models=["bdt"], validation="locked")
    before, after = (
        run_protocol(s, experiment, 0)
        for s in (training_set, tampered(training_set, locked.to_numpy()))
    )
    assert before[SHARES].equals(after[SHARES])
    assert set(before["nodule_id"]) == set(ids["nodule_id"][scored])
    assert set(before.query("subset == 'validation'")["nodule_id"]) == set(
        ids["nodule_id"][scored & locked]
    )
    assert not before[SHARES].equals(
        run_protocol(tampered(training_set, ~scored.to_numpy()), experiment, 0)[SHARES]
    )
