"""The settings that choose an experiment's nodules."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, field_validator

from lidc_cad.core.scale import Scale
from lidc_cad.datasets.lidc.scales import SCALES
from lidc_cad.settings.base import Section
from lidc_cad.settings.selection import HoldOut, Selection, is_text
from lidc_cad.settings.values import Whole

if TYPE_CHECKING:
    Rating = str
else:
    Rating = Literal[tuple(SCALES)]


class NoduleSettings(Section):
    """The settings that decide which nodules take part, and their labels."""

    cohort: str | list[str] = "first_release"
    min_readers: Whole = Field(default=1, ge=1, le=4)
    min_size: Whole = Field(default=5, ge=0)
    rating: Rating = "malignancy"
    filters: Selection = Selection()

    @field_validator("cohort", mode="before")
    @classmethod
    def _text_only(cls, cohort: Any) -> Any:
        if not is_text(cohort):
            raise ValueError("must be first_release, all, a file, or ids like [LIDC-IDRI-0001]")
        return cohort

    @property
    def scale(self) -> Scale:
        return SCALES[self.rating]

    @property
    def patient_file(self) -> Path | None:
        is_file = isinstance(self.cohort, str) and self.cohort not in ("first_release", "all")
        return Path(str(self.cohort)).expanduser() if is_file else None


class CohortSettings(NoduleSettings):
    hold_out: HoldOut = HoldOut()
    train_on_other_patients: bool = False
