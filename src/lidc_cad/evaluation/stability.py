"""How well features repeat across readers' outlines, and choosing features by that."""

import numpy as np
import pandas as pd

from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns


def icc(values: np.ndarray, nodules: np.ndarray) -> np.ndarray:
    """Return each column's ICC(1,1), from the nodules that have several rows.

    That is the one-way model, as a reader's id does not carry from one scan to the next.
    """
    terms, _ = _terms(values, nodules)
    return _icc(terms.sum(axis=0, keepdims=True))[0]


def stability_table(
    values: pd.DataFrame, nodules: np.ndarray, patients: np.ndarray, bootstrap: Bootstrap
) -> pd.DataFrame:
    terms, rows = _terms(values.to_numpy(float), nodules)
    resampled = _icc(bootstrap.sums(patients[rows], terms))
    return pd.DataFrame(
        {"feature": name, "nodules": len(rows), **estimate_columns("icc", estimate(column))}
        for name, column in zip(values, resampled.T, strict=True)
    )


def distinct(X: np.ndarray, order: np.ndarray, limit: float) -> np.ndarray:
    """Keep each column in `order` unless its Spearman correlation with one kept is past `limit`."""
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant correlates with nothing
        alike = np.abs(np.atleast_2d(np.corrcoef(pd.DataFrame(X).rank(), rowvar=False))) > limit
    kept: list[int] = []
    for column in order.tolist():
        if not alike[column, kept].any():
            kept.append(column)
    return np.array(kept)


def _terms(values: np.ndarray, nodules: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return what each nodule adds to the analysis of variance, and its first row."""
    _, first, nodule, n = np.unique(
        nodules, return_index=True, return_inverse=True, return_counts=True
    )
    centred = values - values[:1]  # so that the sums of squares lose no digits
    means = pd.DataFrame(centred).groupby(nodule).mean().to_numpy()
    within = pd.DataFrame(np.square(centred - means[nodule])).groupby(nodule).sum().to_numpy()
    size = n[:, None]
    terms = np.hstack([size**0, size, size**2, size * means, size * means**2, within])
    return terms[n > 1], first[n > 1]


def _icc(sums: np.ndarray) -> np.ndarray:
    nodules, outlines, squared_sizes = sums[:, :3].T[:, :, None]
    total, squares, within = np.split(sums[:, 3:], 3, axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):  # NaN for a constant, or too few nodules
        between = (squares - total**2 / outlines) / (nodules - 1)
        within = within / (outlines - nodules)
        readers = (outlines - squared_sizes / outlines) / (nodules - 1)  # the effective number
        return np.asarray((between - within) / (between + (readers - 1) * within))
