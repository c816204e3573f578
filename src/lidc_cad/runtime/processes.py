"""Spreading tasks over processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from lidc_cad.runtime.messages import with_progress

# A forked worker starts with the libraries and the data in place. Only Linux can fork safely.
_START = "fork" if sys.platform == "linux" else "spawn"
_BATCHES = 50  # a worker: few enough to cost nothing, and enough that all end together
_Result = TypeVar("_Result")
_tasks: Sequence[Callable[[], Any]] = ()  # in a worker


def in_processes(tasks: Sequence[Callable[[], _Result]], threads: int, doing: str) -> list[_Result]:
    """Call the tasks on up to `threads` cores, and give their results in order.

    Where workers are not forked the tasks are pickled, so make them with `functools.partial`.
    Each runs on one thread, so that its sums, and with them the tables, do not depend on the cores.
    """
    if (workers := min(threads, len(tasks))) <= 1:
        with threadpool_limits(1):
            return list(with_progress((task() for task in tasks), len(tasks), doing))
    context = multiprocessing.get_context(_START)
    with ProcessPoolExecutor(workers, context, _start_worker, (tasks,)) as pool:
        batch = max(len(tasks) // (workers * _BATCHES), 1)
        try:
            results = pool.map(_call, range(len(tasks)), chunksize=batch)
            return list(with_progress(results, len(tasks), doing))
        except BaseException:
            for worker in multiprocessing.active_children():  # or the error would wait for them
                worker.terminate()
            raise


def if_forked(threads: int) -> int:
    """Return the cores to use for work that is too brief to start fresh processes for."""
    return threads if _START == "fork" else 1


def share_of(items: list[_Result], shard: str) -> list[_Result]:
    """Return one of equal runs of the items. Snakemake names a shard as in "2-of-8"."""
    number, count = map(int, shard.split("-of-"))
    return items[len(items) * (number - 1) // count : len(items) * number // count]


def _start_worker(tasks: Sequence[Callable[[], Any]]) -> None:
    global _tasks
    _tasks = tasks
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(index: int) -> Any:
    return _tasks[index]()
