"""The readable tree beside other trees of 16 leaves, for docs/readable.md."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from run import PAGE, write
from sklearn.model_selection import PredefinedSplit

import lidc_cad
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.features import ALL_FAMILIES
from lidc_cad.models import ReadableTreeClassifier

NAMES = [
    "`readable`",
    "scikit-learn's pruned tree",
    "imodels' FIGS",
    "imodels' hierarchical shrinkage",
]


def cells(peers: Path, **cohort: object) -> list[list[str]]:
    """Return each tree's RPS, and its paired difference from ours."""
    cohorts = [lidc_cad.load(seed=seed, folds=5, **cohort) for seed in range(3)]
    X, y, patients = cohorts[0].features, cohorts[0].labels, cohorts[0].folds["patient_id"]
    folds, Y = (
        [each.folds["fold"].to_numpy() for each in cohorts],
        y.to_numpy().cumsum(axis=1)[:, :-1],
    )
    ours = np.zeros((len(folds), 1, *Y.shape))
    for seed, own in enumerate(folds):
        for learnt, tested in PredefinedSplit(own).split():
            tree = ReadableTreeClassifier(random_state=seed).fit(X.iloc[learnt], y.iloc[learnt])
            ours[seed, 0, tested] = tree.predict_proba(X.iloc[tested]).cumsum(axis=1)[:, :-1]
    with tempfile.TemporaryDirectory() as name:
        np.savez(Path(name, "cases.npz"), X=X, Y=Y, patients=patients.to_numpy(str), folds=folds)
        subprocess.run([peers, Path(__file__).with_name("trees_peers.py"), name], check=True)
        predicted = np.hstack([ours, np.load(Path(name, "predicted.npy"))])
    totals = [
        pd.DataFrame({"patient_id": patients, "rps": scores, "n": 1})
        for scores in np.square(predicted - Y).mean(axis=(0, 3))
    ]
    bootstrap = Bootstrap(patients, 0)
    gaps = (bootstrap.difference(each, totals[0], "rps")[0] for each in totals[1:])
    texts = ["", *("{:+.4f} ({:.4f} to {:.4f})".format(*gap) for gap in gaps)]
    return [[f"{each['rps'].mean():.4f}", text] for each, text in zip(totals, texts, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("breast", type=Path, help="the results folder of docs/breast.md")
    parser.add_argument("python", type=Path, help="one that has imodels")
    breast, peers = (path.absolute() for path in vars(parser.parse_args()).values())
    columns = cells(peers, results=breast), cells(peers, features=list(ALL_FAMILIES))
    rows = [[name, *lidc, *other] for name, other, lidc in zip(NAMES, *columns, strict=True)]
    titles = ["Tree", "RPS on LIDC", "Less ours", "RPS on BrEaST", "Less ours"]
    write("trees", titles, rows, PAGE.with_name("readable.md"))


if __name__ == "__main__":
    main()
