"""Our side of each race, and the plain loop that the tournament is held against."""

import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from timing import main, out_of_fold_rps

from lidc_cad import models
from lidc_cad.datasets.lidc.pylidc_db import read_pylidc
from lidc_cad.features.measure import measure, measure_solid
from lidc_cad.io.image_index import index_files
from lidc_cad.models.candidates import MODEL_CLASSES
from lidc_cad.nodules.grouping import group_outlines
from lidc_cad.nodules.outlines import Outline
from lidc_cad.settings.model_classes import PAPER_CLASSES

Inputs, Work = dict[str, Any], Callable[[], Any]
TRAINING = 1200  # of the clinical table's 1,500 rows


def grouping(inputs: Inputs) -> Work:
    def work() -> list:
        scans = defaultdict(list)
        for copy in range(inputs["collections"]):
            for annotation in read_pylidc().annotations:
                scans[copy, annotation.series_uid].append(Outline(annotation))
        return [group_outlines(outlines) for outlines in scans.values()]

    return work


def headers(inputs: Inputs) -> Work:
    return lambda: index_files(inputs["files"])


def features(inputs: Inputs) -> Work:
    families = ["size", "shape", "intensity", "glcm", "gabor"]
    return lambda: [measure(*region, families) for region in inputs["regions"]]


def features_3d(inputs: Inputs) -> Work:
    families = ["size3d", "shape3d", "intensity3d"]
    return lambda: [measure_solid(*volume, families) for volume in inputs["volumes"]]


def belief_tree(inputs: Inputs) -> Work:
    return lambda: models.BeliefTreeClassifier().fit(inputs["X"], inputs["shares"])


def c45(inputs: Inputs) -> Work:
    return lambda: models.C45Classifier().fit(inputs["X"], inputs["shares"].argmax(axis=1))


def forest(inputs: Inputs) -> Work:
    def predict(X: np.ndarray, shares: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return models.BeliefForestClassifier(random_state=0).fit(X, shares).predict_proba(rows)

    return lambda: out_of_fold_rps(predict, inputs)


def tournament(inputs: Inputs) -> Work:
    X, y = inputs["clinic"], inputs["cancer"]
    ensemble = models.TournamentClassifier(random_state=0)
    return lambda: ensemble.fit(X[:TRAINING], y[:TRAINING]).predict_by_class(X[TRAINING:])


def plain_loop(inputs: Inputs) -> Work:
    """Fit every candidate once a round, as a pipeline that gives probabilities."""
    X, y, held_out = (
        inputs["clinic"][:TRAINING],
        inputs["cancer"][:TRAINING],
        inputs["clinic"][TRAINING:],
    )

    def pipeline(candidate: Any) -> Any:
        model = (
            CalibratedClassifierCV(candidate, ensemble=False)
            if isinstance(candidate, SVC)
            else candidate
        )
        return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)

    def work() -> list[np.ndarray]:
        opinions = []
        for train, test in StratifiedShuffleSplit(11, test_size=0.25, random_state=0).split(X, y):
            for name in PAPER_CLASSES:
                fitted = [
                    pipeline(each).fit(X[train], y[train])
                    for each in MODEL_CLASSES[name].candidates(4)
                ]
                winner = max(fitted, key=lambda each: each.score(X[test], y[test]))
                opinions.append(winner.predict_proba(held_out))
        return opinions

    warnings.simplefilter("ignore")
    return work


if __name__ == "__main__":
    races = (
        grouping,
        headers,
        features,
        features_3d,
        belief_tree,
        c45,
        forest,
        tournament,
        plain_loop,
    )
    main({race.__name__: race for race in races})
