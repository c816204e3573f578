"""What every part of the config shares."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from lidc_cad.features import FAMILIES, FAMILIES_3D, ONE_READER, OWN, PANEL_REGIONS
from lidc_cad.settings.values import listed


def _check_name(name: object) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", str(name)):
        raise ValueError(f"{name!r} must be at most 64 letters, digits, '_' and '-'")
    return str(name)


def check_unique(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name.lower() in seen:  # folders ignore letter case on Windows and macOS
            raise ValueError(f"{name!r} is given twice; each entry needs a name of its own")
        seen.add(name.lower())


def choices(given: object, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(given), list(known), n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."


if TYPE_CHECKING:
    Family = str
    Region = str
else:
    Family, Region = Literal[*FAMILIES, *FAMILIES_3D, OWN], Literal[ONE_READER, *PANEL_REGIONS]
Families = Annotated[list[Family], BeforeValidator(listed), Field(min_length=1)]
Name = Annotated[str, BeforeValidator(_check_name)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping | cls | None):
            raise ValueError(
                f"must be settings, each indented as `key: value`, but it is {given!r}"
            )
        for key, value in given.items() if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {cls._hint(key, value)}")
        return {} if given is None else given

    @classmethod
    def _hint(cls, key: object, value: object) -> str:
        return choices(key, cls.model_fields)
