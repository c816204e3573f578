"""Kinds of value that settings take."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field


def _not_true_or_false(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _as_text(value: Any) -> Any:
    """Turn a name back into text.

    YAML reads YES as true, and 1 as a number.
    """
    return str(value) if isinstance(value, int | float | Path) else value


def listed(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else [value]


Number = Annotated[float, BeforeValidator(_not_true_or_false)]
Whole = Annotated[int, BeforeValidator(_not_true_or_false)]
Text = Annotated[str, BeforeValidator(_as_text), Field(min_length=1)]
