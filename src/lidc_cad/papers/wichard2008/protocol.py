"""Wichard et al.'s protocol: repeated hold-outs, with training data as it is and balanced."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.records import Exclusion
from lidc_cad.errors import InputError
from lidc_cad.models.stratified import hold_out
from lidc_cad.models.tournament import TournamentClassifier
from lidc_cad.settings.tournament import Protocol

TRAININGS = ("unbalanced", "balanced")
FEWEST_A_CLASS = 10  # patients


class BinaryCases(NamedTuple):
    values: pd.DataFrame  # numbers, or text for categories; NaN where missing; indexed by id
    positive: np.ndarray
    classes: tuple[str, str]  # the negative and the positive
    patients: np.ndarray
    beliefs: np.ndarray | None = None  # the readers' share for the positive class

    @property
    def categorical(self) -> list[int]:
        return np.flatnonzero(self.values.dtypes != np.float64).tolist()

    def matrix(self) -> np.ndarray:
        """Number the categories. A missing one is a category of its own."""
        categories = self.values.columns[self.categorical]
        codes = {name: pd.factorize(self.values[name], sort=True)[0] for name in categories}
        return self.values.assign(**codes).to_numpy(float)


class Entry(NamedTuple):
    """The cases of a tournament, and how they came about."""

    cases: BinaryCases
    about: str  # what is predicted, and what stays together in a split
    left_out: list[Exclusion]
    files: dict[str, Path]  # that they were read from


def check_enough(cases: BinaryCases) -> None:
    for side, name in enumerate(cases.classes):
        if (count := len(set(cases.patients[cases.positive == side]))) < FEWEST_A_CLASS:
            raise InputError(
                f"a tournament needs at least {FEWEST_A_CLASS} patients in each class, but "
                f"{name!r} has {count}."
            )


def split(
    cases: BinaryCases, share: float, seed: int, repeat: int, training: str = TRAININGS[0]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows to train on and to validate on. Only the first are ever balanced."""
    rng = np.random.default_rng([seed, repeat])
    held_out = hold_out(cases.patients, cases.positive, share, rng)
    sides = [np.flatnonzero(~held_out & (cases.positive == side)) for side in (False, True)]
    if training == "balanced":
        sides = [rng.permutation(rows)[: min(map(len, sides))] for rows in sides]
    return np.sort(np.concatenate(sides)), np.flatnonzero(held_out)


def play(
    cases: BinaryCases, protocol: Protocol, seed: int, repeat: int, training: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Run one tournament. Give its held-out predictions, and each round's winner in each class."""
    learnt, tested = split(cases, protocol.validation, seed, repeat, training)
    X, beliefs = cases.matrix(), None if cases.beliefs is None else cases.beliefs[learnt]
    ensemble = TournamentClassifier(
        protocol.models,
        protocol.rounds,
        categorical_features=cases.categorical,
        random_state=(seed + repeat) % 2**32,
    )
    ensemble.fit(X[learnt], cases.positive[learnt], cases.patients[learnt], beliefs)
    opinions = ensemble.predict_by_class(X[tested])

    run = {"training": training, "repeat": repeat}
    ids = {"case": cases.values.index[tested], "patient_id": cases.patients[tested]}
    predictions = (
        pd.DataFrame(
            {**run, "model": name, **ids, "positive": cases.positive[tested], "p": p.round(6)}
        )
        for name, p in opinions.items()
    )
    return pd.concat(predictions), pd.DataFrame(run | row for row in _winners(ensemble))


def _winners(ensemble: TournamentClassifier) -> Iterator[dict[str, object]]:
    for number, result in enumerate(ensemble.results_, start=1):
        for name, winner in result.winners.items():
            yield {
                "round": number,
                "model": name,
                "candidate": " ".join(repr(winner.estimator).split()),
                "error": winner.error,
                "won": name == result.best,
            }
