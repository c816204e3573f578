"""Lung-nodule research on LIDC-IDRI that learns from radiologists' disagreement."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lidc_cad.api.cohort import load
    from lidc_cad.api.predicting import predict

__all__ = ["load", "predict"]


def __getattr__(name: str) -> Any:
    """Import these only when they are asked for, so that the command starts at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module(f"lidc_cad.api.{'cohort' if name == 'load' else 'predicting'}"), name
    )
