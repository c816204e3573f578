"""Running one stage as a job: its log, and its errors."""

import atexit
import gc
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any, TypeVar

from lidc_cad.errors import InputError
from lidc_cad.sources.ledger import Ledger

log = logging.getLogger("lidc_cad")
_Item = TypeVar("_Item")


def share_of(items: list[_Item], shard: str) -> list[_Item]:
    """Give one of equal runs of the items. Snakemake names a shard as in "2-of-8"."""
    number, count = map(int, shard.split("-of-"))
    return items[len(items) * (number - 1) // count : len(items) * number // count]


def reopen(experiment_folder: Path) -> None:
    """An experiment stops counting as finished as soon as any of its stages starts."""
    records = (experiment_folder / name for name in ("provenance.json", "summary.csv"))
    Ledger(experiment_folder.parent).remove(records)


def run_stage(
    name: str, arguments: dict[str, Any], threads: int, log_file: Path, subject: str
) -> None:
    """Call the stage's `run`. Bad input ends the process with a message and no traceback."""
    with log_to(f"lidc-cad {name} {subject}".strip(), log_file):
        _run(name, arguments, threads)


@contextmanager
def log_to(prefix: str, file: Path | None = None) -> Iterator[None]:
    """Show the stages' messages, and keep them in a file if one is given."""
    log.handlers = [
        logging.StreamHandler(),
        *([logging.FileHandler(file, "w", "utf-8")] if file else []),
    ]
    for handler in log.handlers:
        handler.setFormatter(logging.Formatter(f"{prefix}: %(message)s"))
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        while log.handlers:
            log.handlers.pop().close()
        log.propagate = True


def load_stage(name: str) -> Callable[..., Any]:
    """Import a stage's `run`. Collecting the libraries' objects would be a fifth of a short job."""
    gc.disable()
    try:
        return import_module(f"lidc_cad.stages.{name}").run
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)


def _run(name: str, arguments: dict[str, Any], threads: int) -> None:
    try:
        run = load_stage(name)
        if "threads" in signature(run).parameters:
            arguments["threads"] = threads
        run(**arguments)
    except (InputError, OSError) as error:
        log.error("ERROR: %s", error)
        sys.exit(1)
    except KeyboardInterrupt:
        log.error("ERROR: interrupted. Run the same command again to resume.")
        sys.exit(130)
    except Exception:
        log.exception("ERROR: this is a fault in lidc-cad. Please report it.")
        sys.exit(1)
