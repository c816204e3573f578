"""The settings of a data set that a sheet describes."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from lidc_cad.core.scale import OUTCOME, Level, Scale
from lidc_cad.core.spelling import same_form
from lidc_cad.settings.base import Section, check_unique
from lidc_cad.settings.values import Text, listed

MAX_LEVELS = 50
# The pipeline's own columns, beside which a rating's is written.
_TAKEN = re.compile(
    r"(annotation|nodule|patient)_id|series_uid|reader|row|mask|label|[xyz]|width|height|votes"
    r"|largest|diameter_mm|volume_mm3"
)


def _as_level(value: Any) -> Any:
    """Undo YAML, which reads yes as true. Whole numbers stay numbers, and others become text."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (int(value) if value.is_integer() else str(value)) if isinstance(value, float) else value


_Levels = Annotated[list[Annotated[Level, BeforeValidator(_as_level)]], BeforeValidator(listed)]


class Columns(Section):
    """The title of each column that is not titled as its key here."""

    patient: Text | None = None
    image: Text | None = None
    mask: Text | None = None
    label: Text | None = None
    reader: Text | None = None
    nodule: Text | None = None
    scan: Text | None = None
    x: Text | None = None
    y: Text | None = None
    z: Text | None = None
    diameter_mm: Text | None = None


class Spacing(Section):
    """The column with the side of a pixel, for 2D files that do not carry it."""

    column: Text
    unit: Literal["mm", "cm", "um"] = "mm"

    @property
    def millimetres(self) -> float:
        return {"mm": 1, "cm": 10, "um": 0.001}[self.unit]


class Rating(Section):
    """A column of ratings. A bare list stands for its `levels`."""

    levels: _Levels = Field(min_length=2, max_length=MAX_LEVELS)
    ordered: bool = True
    low: _Levels | None = None
    high: _Levels | None = None
    unrated: _Levels = Field(default=[])
    column: Text | None = None

    @model_validator(mode="after")
    def _is_a_scale(self) -> Self:
        check_unique(same_form(str(level)) for level in (*self.levels, *self.unrated))
        if self.low is None and self.high is None:
            return self
        low, high, levels = self.low or [], self.high or [], self.levels
        are_ends = low == levels[: len(low)] and high == levels[-len(high) :]
        if not (self.ordered and low and are_ends and len(levels) - len(low + high) in (0, 1)):
            raise ValueError(
                "`low` and `high` must be the first and the last levels of an ordered scale, "
                "with at most one level between them"
            )
        return self

    def scale(self, name: str) -> Scale:
        is_numbers = all(isinstance(level, int) for level in self.levels)
        levels = tuple(self.levels if is_numbers else map(str, self.levels))
        meaning = ", ".join(map(str, levels))
        if not self.ordered and len(levels) > 2:
            return Scale(name, levels, ordered=False, meaning=meaning)
        low, high = (len(side) if side else len(levels) // 2 for side in (self.low, self.high))
        return Scale(name, levels, True, levels[:low], levels[-high:], f"{meaning}, lowest first")


class Outcome(Section):
    """A column with what each nodule turned out to be, such as its pathology."""

    column: Text
    positive: _Levels = Field(min_length=1)
    negative: _Levels = Field(default=[])
    unknown: _Levels = Field(default=[])
    rating: Text | None = None

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        check_unique(same_form(str(v)) for v in (*self.positive, *self.negative, *self.unknown))
        return self

    @property
    def scale(self) -> Scale:
        positive = " or ".join(map(str, self.positive))
        negative = " or ".join(map(str, self.negative)) or f"not {positive}"
        return Rating(levels=[negative, positive]).scale(OUTCOME)


def _as_rating(given: Any) -> Any:
    return {"levels": given} if isinstance(given, list | tuple) else given


class Sheet(Section):
    """A data set with a row for each reader's view of a nodule. See docs/datasets.md."""

    name: SkipJsonSchema[str] = ""  # its key under `datasets`
    table: Text
    folder: Text | None = None
    modality: Annotated[
        Literal["ct", "mr", "us", "other"], BeforeValidator(lambda given: str(given).lower())
    ] = "ct"
    columns: Columns = Columns()
    spacing: Spacing | None = None
    ratings: dict[Text, Annotated[Rating, BeforeValidator(_as_rating)]] = Field(default={})
    outcome: Outcome | None = None
    report_pixels: bool = False

    @field_validator("ratings", mode="before")
    @classmethod
    def _with_levels(cls, ratings: Any) -> Any:
        if isinstance(ratings, list | str):
            raise ValueError("give each column with its levels, as in {grade: [1, 2, 3]}")
        return ratings or {}

    @model_validator(mode="after")
    def _has_usable_names(self) -> Self:
        check_unique(self.ratings)
        if self.outcome and self.outcome.rating not in (None, *self.ratings):
            raise ValueError(f"the outcome's rating must be one of {', '.join(self.ratings)}")
        for name in self.ratings:
            if _TAKEN.fullmatch(name) or name == OUTCOME or not name[0].isalnum():
                raise ValueError(
                    f"{name!r} cannot name a rating. Choose another name, and give the sheet's "
                    "title as its `column`"
                )
        return self

    @property
    def path(self) -> Path:
        return Path(self.table).expanduser()

    @property
    def root(self) -> Path:
        """Where the sheet's relative paths start."""
        return Path(self.folder).expanduser() if self.folder else self.path.parent

    @property
    def scales(self) -> dict[str, Scale]:
        return {name: rating.scale(name) for name, rating in self.ratings.items()}

    @property
    def foretelling(self) -> Scale | None:
        """The rating by which the readers foretell the outcome: that named, or the only one."""
        ordered = [scale for scale in self.scales.values() if scale.ordered]
        named = self.scales.get(str(self.outcome.rating)) if self.outcome else None
        return named or (ordered[0] if len(ordered) == 1 else None)

    @property
    def targets(self) -> dict[str, Scale]:
        """All that an experiment can predict: the ratings, and then the outcome."""
        return self.scales | ({OUTCOME: self.outcome.scale} if self.outcome else {})
