"""Compiling with numba, and keeping the machine code outside the installation."""

from collections.abc import Callable
from typing import Any

import numba
import platformdirs

_CACHE = platformdirs.user_cache_path("lidc-cad") / "numba"


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit`, cached in the user's cache folder unless NUMBA_CACHE_DIR names another."""

    def compile_later(function: Callable[..., Any]) -> Any:
        # numba reads the folder now. Setting it only for now leaves users' own functions alone.
        config: Any = numba.config
        chosen = config.CACHE_DIR
        config.CACHE_DIR = chosen or str(_CACHE)
        try:
            return numba.njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # no folder can be written to
            return numba.njit(nogil=True, **options)(function)
        finally:
            config.CACHE_DIR = chosen

    return compile_later
