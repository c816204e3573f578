"""Picking nodules by the columns of scans.csv and nodules.csv."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from lidc_cad.settings.base import Section
from lidc_cad.settings.values import Number, listed


class Range(Section):
    """A range of values that includes both its ends."""

    min: Number | None = None
    max: Number | None = None

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give `min`, `max` or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`")
        return self

    def __str__(self) -> str:
        if self.min is None or self.max is None:
            return f"at most {self.max:g}" if self.min is None else f"at least {self.min:g}"
        return f"{self.min:g}" if self.min == self.max else f"{self.min:g} to {self.max:g}"


def _as_range(value: Any) -> Any:
    if isinstance(value, str | list):
        raise ValueError(f"must be a number or like {{min: 1, max: 2.5}}, but it is {value!r}")
    return {"min": value, "max": value} if isinstance(value, int | float) else value


_Range = Annotated[Range | None, BeforeValidator(_as_range)]


class Selection(Section):
    """A nodule is picked if it meets every condition given."""

    manufacturer: Annotated[list[str], BeforeValidator(listed), Field(min_length=1)] | None = None
    release: Literal["first", "later"] | None = None
    contrast: bool | None = None
    slice_thickness: _Range = None
    slice_spacing: _Range = None
    pixel_spacing: _Range = None
    diameter_mm: _Range = None
    volume_mm3: _Range = None
    centroid_x: _Range = None
    centroid_y: _Range = None
    centroid_z: _Range = None
    slice_number: _Range = None
    n_readers: _Range = None
    n_small: _Range = None
    n_non_nodule: _Range = None
    n_unmarked: _Range = None
    n_dissenting: _Range = None
    spread: _Range = None
    dice: _Range = None

    @property
    def conditions(self) -> dict[str, Any]:
        return {column: wanted for column, wanted in self if wanted is not None}

    def described(self, column: str) -> str:
        wanted = getattr(self, column)
        return " or ".join(wanted) if isinstance(wanted, list) else str(wanted)

    def __str__(self) -> str:
        return "; ".join(f"{column} {self.described(column)}" for column in self.conditions)


class HoldOut(Selection):
    patients: str | list[str] | None = None

    @field_validator("patients", mode="before")
    @classmethod
    def _text_only(cls, patients: Any) -> Any:
        if patients is not None and not is_text(patients):
            raise ValueError(
                "must be a file, or ids like [LIDC-IDRI-0001], with any numbers in quotes"
            )
        return patients

    @property
    def patient_file(self) -> Path | None:
        return Path(self.patients).expanduser() if isinstance(self.patients, str) else None

    def described(self, column: str) -> str:
        if column != "patients":
            return super().described(column)
        return f"in {self.patient_file.name}" if self.patient_file else "as listed"


def is_text(patients: Any) -> bool:
    """Whether patients are named by text alone.

    YAML reads 0010 as the octal number 8, so a bare number cannot be trusted as an id.
    """
    return bool(patients) and all(isinstance(entry, str) for entry in listed(patients))
