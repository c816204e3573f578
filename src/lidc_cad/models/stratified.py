"""Holding out a share of the units (patients, say) so that every kind of them is represented."""

import numpy as np
import pandas as pd


def line_up(
    units: np.ndarray, strata: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's unit, and the units ordered by their rows and their means of `strata`."""
    _, unit_of_row, sizes = np.unique(units, return_inverse=True, return_counts=True)
    means = pd.DataFrame(strata).groupby(unit_of_row).mean().to_numpy()
    return unit_of_row, np.lexsort([rng.random(len(sizes)), *means.T[::-1], sizes])


def count_of(share: float, units: int) -> int:
    return max(round(share * units), 1) if share else 0


def without_share(line: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Take one unit out of each of as many equal stretches of the line as the share asks for."""
    edges = np.linspace(0, len(line), count_of(share, len(line)) + 1).round().astype(int)
    return np.delete(line, rng.integers(edges[:-1], edges[1:]))


def hold_out(
    units: np.ndarray, strata: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Mark the rows of a stratified share of the units."""
    unit_of_row, line = line_up(units, strata, rng)
    return ~np.isin(unit_of_row, without_share(line, share, rng))
