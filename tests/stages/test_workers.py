import subprocess
import sys

ASK_TWO_WORKERS = """
import os
from joblib import delayed
from lidc_cad.runtime.processes import in_processes

print(*in_processes([delayed(os.getenv)("OPENBLAS_NUM_THREADS")] * 2, 2, 1, "asking"))
"""


def test_workers_do_not_each_take_the_whole_jobs_threads(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")  # as Snakemake does
    printed = subprocess.check_output([sys.executable, "-c", ASK_TWO_WORKERS], text=True)
    assert printed.split() == ["1", "1"]
