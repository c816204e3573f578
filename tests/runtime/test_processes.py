import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from lidc_cad.datasets.lidc.scales import MALIGNANCY
from lidc_cad.errors import InputError
from lidc_cad.evaluation.cross_validation import cross_validate
from lidc_cad.papers.zinovev2012.protocol import splits
from lidc_cad.runtime.processes import in_processes
from lidc_cad.settings.experiment import Experiment
from tests.builders import training_set_on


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


def test_models_are_fitted_where_workers_cannot_be_forked(monkeypatch):
    data, experiment = (
        training_set_on(MALIGNANCY),
        Experiment(features=["size"], folds=2, repeats=1),
    )
    folds = splits(data, experiment, 0)
    alone, _ = cross_validate(data, experiment, folds, 0)
    monkeypatch.setattr("lidc_cad.runtime.processes._START", "spawn")
    assert cross_validate(data, experiment, folds, 0, threads=2)[0].table.equals(alone.table)


def test_the_job_server_imports_without_unix_sockets():
    code = "import socket; del socket.AF_UNIX; import lidc_cad.runtime.job_server"
    assert subprocess.call([sys.executable, "-c", code]) == 0
