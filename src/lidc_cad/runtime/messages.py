"""What the console and the logs say."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

PROGRESS_INTERVAL = 5  # seconds
log = logging.getLogger("lidc_cad")
_Item = TypeVar("_Item")


@contextmanager
def log_to(prefix: str, file: Path | None = None) -> Iterator[None]:
    """Show the package's messages, and keep them in a file if one is given.

    An error then goes to the file alone, as the workflow ends its output with it.
    """
    console = logging.StreamHandler()
    log.handlers = [console]
    if file:
        log.handlers.append(logging.FileHandler(file, "w", "utf-8", errors="backslashreplace"))
        console.addFilter(lambda record: record.levelno < logging.ERROR)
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


def with_progress(items: Iterable[_Item], total: int, doing: str) -> Iterator[_Item]:
    """Yield the items. If they are slow to come, say now and then how long the rest will take."""
    started = said = time.monotonic()
    for done, item in enumerate(items, start=1):
        now = time.monotonic()
        left = (now - started) * (total - done) / done
        # The wait grows, so that a step of an hour takes some dozens of lines.
        if now - said >= max(PROGRESS_INTERVAL, (now - started) / 10) and left >= PROGRESS_INTERVAL:
            said = now
            log.info("%s: %d%%, about %.0f s left", doing, 100 * done / total, left)
        yield item


def counted(number: int, noun: str) -> str:
    """Write a count with its noun.

    >>> counted(1, "nodule"), counted(2651, "nodule")
    ('1 nodule', '2,651 nodules')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
