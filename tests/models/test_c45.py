"""C4.5 beside Weka's J48."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import KFold
from sklearn.preprocessing import minmax_scale

from lidc_cad.models import C45Classifier
from lidc_cad.nodules.labels import modal_rating

WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
needs_weka = pytest.mark.skipif(
    not WEKA.exists(), reason="needs Debian's weka package, or WEKA_JAR"
)


def j48(folder, X, y, train, test, options):
    """Give J48's distributions for the test rows, to three decimals."""
    header = ["@relation r", *(f"@attribute x{i} numeric" for i in range(X.shape[1]))]
    header += [f"@attribute y {{{','.join(map(str, np.unique(y[train])))}}}", "@data"]
    for name, rows in (("train", train), ("test", test)):
        lines = (",".join(map(repr, [*X[row].tolist(), int(y[row])])) for row in rows)
        (folder / f"{name}.arff").write_text("\n".join([*header, *lines]))
    command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", *options]
    command += ["-t", "train.arff", "-T", "test.arff", "-p", "0", "-distribution"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    shares = re.findall(r"\S+,\S+", printed.replace("*", ""))
    return np.array([row.split(",") for row in shares], float)


def agreement(folder, X, y, folds, options=(), **settings):
    same = []
    for train, test in KFold(folds, shuffle=True, random_state=0).split(X):
        ours = C45Classifier(**settings).fit(X[train], y[train]).predict_proba(X[test])
        same += list(np.abs(ours - j48(folder, X, y, train, test, options)).max(axis=1) < 6e-4)
    print(f"{sum(same)} of {len(same)} held-out distributions equal J48's")
    return np.mean(same)


FOLDS = [3, pytest.param(10, marks=pytest.mark.slow)]


@needs_weka
@pytest.mark.parametrize("folds", FOLDS)
@pytest.mark.parametrize("unit", ["nodules", "annotations"])
def test_agrees_on_lidc(tmp_path, training_set, unit, folds):
    cases = getattr(training_set, unit)
    assert agreement(tmp_path, minmax_scale(cases.X), modal_rating(cases.shares), folds) >= 0.99


@needs_weka
@pytest.mark.parametrize("folds", FOLDS)
@pytest.mark.parametrize("name", ["breast_cancer", "digits", "wine"])
def test_agrees_on_other_data(tmp_path, name, folds):
    assert agreement(tmp_path, *getattr(datasets, f"load_{name}")(return_X_y=True), folds) >= 0.99


@needs_weka
@pytest.mark.parametrize(
    ("options", "settings"),
    [
        (["-U"], {"prune": False}),
        (["-C", "0.05", "-M", "7"], {"confidence": 0.05, "min_samples_leaf": 7}),
    ],
)
def test_agrees_under_other_settings(tmp_path, training_set, options, settings):
    X, y = minmax_scale(training_set.nodules.X), modal_rating(training_set.nodules.shares)
    assert agreement(tmp_path, X, y, 3, options, **settings) >= 0.99


def test_pruning_shrinks_the_tree_and_keeps_every_case(training_set):
    X, y = training_set.nodules.X, modal_rating(training_set.nodules.shares)
    full, pruned = (
        C45Classifier(prune=prune, confidence=0.05).fit(X, y).tree_ for prune in (False, True)
    )
    assert len(pruned.feature) < len(full.feature)
    reached = np.bincount([pruned.path(row)[-1] for row in X], minlength=len(pruned.cases))
    np.testing.assert_array_equal(reached, np.where(pruned.feature < 0, pruned.cases, 0))
