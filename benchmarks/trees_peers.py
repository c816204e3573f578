"""Other small trees, in imodels' environment. Each regresses the cumulative shares."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from imodels import FIGSRegressor, HSTreeRegressor
from joblib import Parallel, delayed
from sklearn.model_selection import GroupKFold
from sklearn.tree import DecisionTreeRegressor

LEAVES = 16


def pruned(X: np.ndarray, Y: np.ndarray, _: np.ndarray) -> Any:
    """Prune by cost and complexity, just far enough."""
    tree = DecisionTreeRegressor(min_samples_leaf=10, random_state=0)
    trees = (
        tree.set_params(ccp_alpha=a)
        for a in tree.cost_complexity_pruning_path(X, Y).ccp_alphas[-LEAVES:]
    )
    return next(each for each in trees if each.fit(X, Y).get_n_leaves() <= LEAVES)


def figs(X: np.ndarray, Y: np.ndarray, _: np.ndarray) -> Any:
    return FIGSRegressor(max_rules=LEAVES - 1, random_state=0).fit(X, Y)


def shrunk(X: np.ndarray, Y: np.ndarray, patients: np.ndarray) -> Any:
    """Choose how far to shrink in inner folds by patient."""

    def fitted(strength: float, rows: Any) -> Any:
        tree = DecisionTreeRegressor(max_leaf_nodes=LEAVES, min_samples_leaf=10, random_state=0)
        # Its own `fit` takes only one output, but it shrinks any tree that is already fitted.
        return HSTreeRegressor(tree.fit(X[rows], Y[rows]), reg_param=strength).estimator_

    def error(strength: float) -> float:
        folds = GroupKFold(3).split(X, groups=patients)
        return sum(np.square(fitted(strength, a).predict(X[b]) - Y[b]).sum() for a, b in folds)

    return fitted(min((1, 10, 30, 100, 300), key=error), slice(None))


def predictions(
    X: np.ndarray, Y: np.ndarray, patients: np.ndarray, tested: np.ndarray
) -> np.ndarray:
    result, training = np.zeros((3, *Y.shape)), (X[~tested], Y[~tested], patients[~tested])
    result[:, tested] = [
        each(*training).predict(X[tested]).clip(0, 1) for each in (pruned, figs, shrunk)
    ]
    return result


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    given = np.load(folder / "cases.npz")
    fold = delayed(predictions)
    cases = given["X"], given["Y"], given["patients"]
    seeds = [
        sum(Parallel(2)(fold(*cases, folds == n) for n in set(folds))) for folds in given["folds"]
    ]
    np.save(folder / "predicted.npy", seeds)
