"""Kinds of value that settings take."""

from typing import Annotated, Any

from pydantic import BeforeValidator


def _not_true_or_false(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def listed(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else [value]


Number = Annotated[float, BeforeValidator(_not_true_or_false)]
Whole = Annotated[int, BeforeValidator(_not_true_or_false)]
