"""Saying how far a long stage has come, in lines that suit a terminal and a log alike."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from lidc_cad.stages.runner import log

INTERVAL = 3  # seconds
_Item = TypeVar("_Item")


def with_progress(items: Iterable[_Item], total: int, doing: str) -> Iterator[_Item]:
    started = said = time.monotonic()
    for done, item in enumerate(items, start=1):
        now = time.monotonic()
        if now - said >= INTERVAL and done < total:
            left, said = (now - started) * (total - done) / done, now
            log.info("%s: %d%%, about %.0f s left", doing, 100 * done / total, left)
        yield item
