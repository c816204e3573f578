"""Running one stage as a job: its log, and its errors."""

import logging
import sys
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from lidc_cad.errors import InputError

log = logging.getLogger("lidc_cad")


def run_stage(
    name: str, arguments: dict[str, Any], threads: int, log_file: Path, subject: str
) -> None:
    """Call the stage's `run`. Bad input ends the process with a message and no traceback."""
    prefix = f"lidc-cad {name} {subject}".strip()
    for handler in (logging.FileHandler(log_file, "w", "utf-8"), logging.StreamHandler()):
        handler.setFormatter(logging.Formatter(f"{prefix}: %(message)s"))
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        run = import_module(f"lidc_cad.stages.{name}").run
        if "threads" in signature(run).parameters:
            arguments["threads"] = threads
        run(**arguments)
    except (InputError, OSError) as error:
        log.error("ERROR: %s", error)
        sys.exit(1)
    except Exception:
        log.exception("ERROR: this is a fault in lidc-cad. Please report it.")
        sys.exit(1)
