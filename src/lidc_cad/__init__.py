"""Lung-nodule research on LIDC-IDRI that learns from radiologists' disagreement."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lidc_cad.api import load

__all__ = ["load"]


def __getattr__(name: str) -> Any:
    """Import `load` only when it is asked for, so that the command starts at once."""
    if name != "load":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lidc_cad.api import load

    return load
