"""The settings that choose an experiment's nodules."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, WithJsonSchema, field_validator, model_validator

from lidc_cad.core.names import LIDC
from lidc_cad.core.scale import OUTCOME, Scale
from lidc_cad.core.spelling import same_form
from lidc_cad.datasets.lidc.scales import SCALES
from lidc_cad.settings.base import Section, choices
from lidc_cad.settings.dataset import Sheet
from lidc_cad.settings.selection import HoldOut, Selection, is_text
from lidc_cad.settings.values import Text, Whole

# A config names a data set, and `Settings` puts that sheet's own settings in the name's place.
Source = Annotated[Sheet | Literal["lidc"], WithJsonSchema({"type": "string"})]


def targets_of(source: Source) -> dict[str, Scale]:
    """Return the scales that can be predicted on a data set."""
    return source.targets if isinstance(source, Sheet) else SCALES


def answer_columns(sources: Iterable[Source]) -> list[str]:
    """List every title of these data sets' ratings and outcomes, as none may be a feature."""
    titles: list[str] = []
    for source in sources:
        titles += targets_of(source)
        if isinstance(source, Sheet):
            titles += (
                part.column
                for part in (*source.ratings.values(), source.outcome)
                if part and part.column
            )
    return titles


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Sheet) else LIDC


def modality_of(source: Source) -> str:
    return source.modality if isinstance(source, Sheet) else "ct"


def find_rating(source: Source, given: str) -> str | None:
    """Find a rating by its name in any letter case, or the outcome by its column's title."""
    names = {name: name for name in targets_of(source)}
    if isinstance(source, Sheet) and source.outcome:
        names = {source.outcome.column: OUTCOME} | names
    return {same_form(title): name for title, name in names.items()}.get(same_form(given))


class NoduleSettings(Section):
    """The settings that decide which nodules take part, and their labels."""

    dataset: Source = "lidc"
    cohort: str | list[str] = "first_release"
    min_readers: Whole = Field(default=1, ge=1)
    min_size: Whole = Field(default=5, ge=0)
    rating: Text = Field(default="malignancy", validate_default=True)
    filters: Selection = Selection()

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_a_sheet(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or isinstance(given.get("dataset", LIDC), str):
            return given
        sheet = Sheet.model_validate(given["dataset"])
        only = list(sheet.scales or sheet.targets)
        defaults = {"cohort": "all", "min_size": 0} | (
            {"rating": only[0]} if len(only) == 1 else {}
        )
        return {**defaults, **given, "dataset": sheet}

    @field_validator("min_readers")
    @classmethod
    def _within_the_panel(cls, count: int, info: ValidationInfo) -> int:
        if count > 4 and info.data.get("dataset") == LIDC:
            raise ValueError(f"must be less than or equal to 4 on LIDC, but it is {count}")
        return count

    @field_validator("rating")
    @classmethod
    def _known_rating(cls, rating: str, info: ValidationInfo) -> str:
        source = info.data.get("dataset", LIDC)
        if not targets_of(source):
            raise ValueError(f"the data set {name_of(source)} has no `ratings` or `outcome`")
        if not (found := find_rating(source, rating)):
            raise ValueError(
                f"{name_of(source)} has no rating {rating!r}. {choices(rating, targets_of(source))}"
            )
        return found

    @field_validator("cohort", mode="before")
    @classmethod
    def _text_only(cls, cohort: Any, info: ValidationInfo) -> Any:
        if cohort == "first_release" and isinstance(info.data.get("dataset"), Sheet):
            raise ValueError("only LIDC has a first release. Give all, a file, or ids")
        if not is_text(cohort):
            raise ValueError(
                "must be first_release, all, a file, or ids, with any numbers in quotes"
            )
        return cohort

    @property
    def scale(self) -> Scale:
        return targets_of(self.dataset)[self.rating]

    @property
    def dataset_name(self) -> str:
        return name_of(self.dataset)

    @property
    def question(self) -> tuple[str, str]:
        """What two experiments must share to be compared."""
        return self.dataset_name, self.rating

    @property
    def predicts_lidc_malignancy(self) -> bool:
        return self.question == (LIDC, "malignancy")

    @property
    def patient_file(self) -> Path | None:
        is_file = isinstance(self.cohort, str) and self.cohort not in ("first_release", "all")
        return Path(str(self.cohort)).expanduser() if is_file else None


class CohortSettings(NoduleSettings):
    hold_out: HoldOut = HoldOut()
    train_on_other_patients: bool = False
