"""Splitting a model's own training data."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state


def inner_folds(
    n: int, groups: ArrayLike | None, folds: int, random_state: int | None
) -> Iterator[np.ndarray]:
    """Mark each fold's rows in turn, keeping groups together. One group alone gives no folds."""
    _, group = np.unique(
        np.arange(n) if groups is None else np.asarray(groups), return_inverse=True
    )
    fold = check_random_state(random_state).permutation(group.max() + 1)[group] % folds
    return (fold == number for number in np.unique(fold) if group.any())
