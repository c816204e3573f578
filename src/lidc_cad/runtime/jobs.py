"""Running one step or command as a process of its own."""

import atexit
import ctypes
import gc
import platform
import sys
import time
from collections.abc import Callable
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from lidc_cad.errors import InputError
from lidc_cad.runtime.messages import log, log_to

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for these settings


def run_step(step: str, offered: dict[str, Any], log_file: Path, subject: str) -> None:
    """Call a step with the `offered` arguments that it takes. Bad input gives no traceback."""
    started = time.monotonic()
    with log_to(f"lidc-cad {step} {subject}".strip(), log_file):
        try:
            run = load_run(f"lidc_cad.steps.{step}")
            taken = signature(run).parameters
            done = run(**{name: value for name, value in offered.items() if name in taken})
            log.info("%s (%.1f s)", done, time.monotonic() - started)
        except (InputError, OSError) as error:
            log.error("ERROR: %s", error)
            sys.exit(1)
        except KeyboardInterrupt:
            log.error("ERROR: interrupted. Run the same command again to resume.")
            sys.exit(130)
        except Exception as error:
            fault = f"{type(error).__name__}: {error}".partition("\n")[0]
            log.exception(
                "ERROR: a fault in the code (%s). See the traceback in %s.", fault, log_file
            )
            sys.exit(1)


def load_run(module: str) -> Callable[..., Any]:
    """Import a module's `run`, and tune this process's memory for a short job."""
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each array's memory is returned at once, which costs a fifth of the time.
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 2**25)
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 2**28)
    gc.disable()  # collecting the libraries' objects would cost another fifth
    try:
        return import_module(module).run
    finally:
        gc.freeze()
        gc.set_threshold(100_000)
        gc.enable()
        atexit.register(gc.freeze)
