"""The settings of one tournament, on a data set's nodules or on a user's table."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, field_validator, model_validator

from lidc_cad.features import FAMILIES, ONE_READER
from lidc_cad.settings.base import Families, Region, Section
from lidc_cad.settings.cohort import NoduleSettings
from lidc_cad.settings.experiment import Experiment, Mask
from lidc_cad.settings.model_classes import BELIEF_CLASSES, PAPER_CLASSES, REFERENCE
from lidc_cad.settings.models import Threes
from lidc_cad.settings.values import Number, Text, Whole, listed

if TYPE_CHECKING:
    ModelClass = str
else:
    ModelClass = Literal[*PAPER_CLASSES, *BELIEF_CLASSES]
_Classes = Annotated[list[ModelClass], BeforeValidator(listed), Field(min_length=1)]


_Columns = Annotated[list[Text], BeforeValidator(listed)]


class Protocol(Section):
    """How a tournament is held. The defaults are Wichard et al.'s."""

    models: _Classes = Field(default=[*PAPER_CLASSES])
    repeats: Whole = Field(default=20, ge=1, le=1000)
    validation: float = Field(default=0.2, gt=0, le=0.5)
    rounds: Whole = Field(default=11, ge=1, le=1000)

    @field_validator("models")
    @classmethod
    def _with_reference(cls, models: list[str]) -> list[str]:
        return list(dict.fromkeys([*models, REFERENCE]))


class TableTournament(Protocol):
    table: Text
    target: Text
    positive: Text | None = None
    features: _Columns | None = None
    ignore: _Columns = Field(default=[])
    patient: Text | None = None
    missing: Annotated[list[Number], BeforeValidator(listed)] | None = None

    @property
    def own_files(self) -> dict[str, Path]:
        return {"table": Path(self.table).expanduser()}


class NoduleTournament(Protocol, NoduleSettings):
    models: _Classes = Field(default=[*PAPER_CLASSES, *BELIEF_CLASSES])
    mask: Mask = "with_outline"
    region: Region = ONE_READER
    feature_table: str | None = None
    features: Families = Field(default=[*FAMILIES])
    threes: Threes = "drop"

    @classmethod
    def _hint(cls, key: object, value: object) -> str:
        is_for_tables = key in TableTournament.model_fields
        return "It needs `table`." if is_for_tables else super()._hint(key, value)

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        if not self.experiment.scale.ordered:
            raise ValueError(f"{self.rating} is unordered, so it has no high and low side")
        return self

    @cached_property
    def experiment(self) -> Experiment:
        """An experiment with the same nodules and features."""
        shared = self.model_dump(exclude=set(Protocol.model_fields))
        return Experiment.model_validate({**shared, "models": ["bdt"]})

    @property
    def own_files(self) -> dict[str, Path]:
        return self.experiment.own_files


def _kind(given: Any) -> str:
    has_table = isinstance(given, TableTournament) or (
        isinstance(given, Mapping) and "table" in given
    )
    return "[table]" if has_table else "[nodules]"


Tournament = Annotated[
    Annotated[TableTournament, Tag("[table]")] | Annotated[NoduleTournament, Tag("[nodules]")],
    Discriminator(_kind),
]
