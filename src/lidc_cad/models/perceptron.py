"""A sigmoid multilayer perceptron for two classes, trained by improved Rprop."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from lidc_cad.models.base import BinaryClassifier

# Igel and Huesken's constants.
_GROW, _SHRINK, _FIRST_STEP, _LARGEST_STEP = 1.2, 0.5, 0.1, 50.0


class RpropClassifier(BinaryClassifier):
    """Minimises the mean of max(|output - label| - epsilon, 0)^2, plus weight decay, by iRprop+.

    Scale the features first.

    Parameters
    ----------
    hidden : sequence of int
        The width of each hidden layer.
    decay : float
        Times the sum of the squared weights, without the biases.
    epsilon : float
        An output this close to its label, 0 or 1, costs nothing.
    epochs : int
        Steps, each on all cases.
    random_state : int or None

    Examples
    --------
    >>> X, y = [[-1], [-0.5], [0.5], [1]], [0, 0, 1, 1]
    >>> RpropClassifier(random_state=0).fit(X, y).predict([[-1], [1]])
    array([0, 1])
    """

    def __init__(
        self,
        hidden: Sequence[int] = (8,),
        decay: float = 1e-4,
        epsilon: float = 0.05,
        epochs: int = 100,
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.decay = decay
        self.epsilon = epsilon
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from (n, features) values and (n,) labels of two classes."""
        values, labels = self._read_labels(X, y)
        # Rprop reads only the gradient's sign, so single precision is enough.
        columns, labels = np.ascontiguousarray(values.T, np.float32), labels.astype(np.float32)
        rng = check_random_state(self.random_state)
        weights = np.concatenate(
            [rng.normal(0, n**-0.5, m * (n + 1)) for n, m in self._shapes], dtype=np.float32
        )
        steps, moves, previous = np.full_like(weights, _FIRST_STEP), 0 * weights, 0 * weights
        last_loss = np.inf
        for _ in range(self.epochs):
            loss, gradient = self.loss_and_gradient(weights, columns, labels)
            turn = gradient * previous
            steps[turn > 0] = np.minimum(steps[turn > 0] * _GROW, _LARGEST_STEP)
            steps[turn < 0] *= _SHRINK
            # Where the sign has turned, the last move is taken back if the loss has risen.
            moves = np.where(turn < 0, -moves * (loss > last_loss), -np.sign(gradient) * steps)
            weights += moves
            previous, last_loss = np.where(turn < 0, 0, gradient), loss
        self.weights_ = weights
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the (n, classes) distributions for (n, features) values."""
        columns = self._read_rows(X).T
        (output,) = _activations(self._layers(self.weights_), columns)[-1]
        return np.column_stack([1 - output, output])

    def loss_and_gradient(
        self, weights: np.ndarray, columns: np.ndarray, labels: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """Backpropagate. `columns` is (features, cases), and `weights` holds every layer's."""
        layers, gradient = self._layers(weights), np.empty_like(weights)
        signals = _activations(layers, columns)
        errors = signals[-1] - labels
        excess = errors - errors.clip(-self.epsilon, self.epsilon)
        loss, slope = np.vdot(excess, excess) / len(labels), 2 * excess / len(labels)
        parts = self._layers(gradient)
        for depth, (matrix, _) in reversed(list(enumerate(layers))):
            output, (of_matrix, of_biases) = signals[depth + 1], parts[depth]
            slope *= output * (1 - output)
            of_matrix[:] = slope @ signals[depth].T + 2 * self.decay * matrix
            of_biases[:, 0] = slope.sum(axis=1)
            loss += self.decay * np.vdot(matrix, matrix)
            if depth:
                slope = matrix.T @ slope
        return float(loss), gradient

    @property
    def _shapes(self) -> list[tuple[int, int]]:
        return list(pairwise([self.n_features_in_, *self.hidden, 1]))

    def _layers(self, flat: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """View a flat array as each layer's matrix and column of biases."""
        layers, start = [], 0
        for n, m in self._shapes:
            middle = start + m * n
            layers.append((flat[start:middle].reshape(m, n), flat[middle : middle + m, None]))
            start = middle + m
        return layers


def _activations(layers: list[tuple[np.ndarray, np.ndarray]], X: np.ndarray) -> list[np.ndarray]:
    signals = [X]
    for matrix, biases in layers:
        # The logistic function, in the form that NumPy computes fastest and cannot overflow.
        signals.append(0.5 + 0.5 * np.tanh(0.5 * matrix @ signals[-1] + 0.5 * biases))
    return signals
