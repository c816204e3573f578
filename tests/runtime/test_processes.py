import time
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from lidc_cad.errors import InputError
from lidc_cad.runtime.processes import in_processes


def most_threads():
    np.ones((2, 2)) @ np.ones((2, 2))
    return max(pool["num_threads"] for pool in threadpool_info())


def refuse():
    raise InputError("bad input")


@pytest.mark.parametrize("threads", [1, 2])
def test_results_come_in_order_and_each_task_has_one_thread(threads):
    assert in_processes([partial(abs, -n) for n in range(300)], threads, "") == list(range(300))
    assert in_processes([most_threads] * 2, threads, "") == [1, 1]


def test_an_error_does_not_wait_for_the_other_tasks():
    with pytest.raises(InputError, match="bad input"):
        in_processes([refuse, partial(time.sleep, 3600)], 2, "")
