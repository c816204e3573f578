"""A process that imports a run's steps once, and is then forked for each of its jobs.

Importing pandas, scikit-learn and Matplotlib takes longer than most steps do. A job that finds no
server, as on a cluster, outside Linux, or while the server is starting, does its work itself.
"""

import atexit
import os
import pickle
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lidc_cad.runtime.jobs import load_run, run_step

_ADDRESS = "LIDC_CAD_JOB_SERVER"  # the variable of the environment that names its socket


def start_server(steps: Iterable[str]) -> None:
    """Start a server for these steps, which ends when this process does."""
    if sys.platform != "linux":
        return
    folder = tempfile.TemporaryDirectory(prefix="lidc-cad-")  # only its owner can enter it
    os.environ[_ADDRESS] = str(Path(folder.name, "jobs"))
    one_thread = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
    command = [sys.executable, "-P", "-m", __name__, str(os.getpid()), *steps]
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=os.environ | one_thread)
    for ending in (folder.cleanup, server.wait, server.terminate):  # called last to first
        atexit.register(ending)


def run_job(*job: Any) -> None:
    """Call `run_step` in the server if there is one, and otherwise here."""
    try:
        address = os.environ[_ADDRESS]
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(address)
    except (KeyError, OSError):
        run_step(*job)
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the forked job answers Ctrl-C
    connection.sendall(pickle.dumps(job))
    sys.exit(connection.recv(1) != b"+")


class _Job(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        job = pickle.load(self.rfile)
        threading.Thread(target=self._end_with_client, daemon=True).start()
        with suppress(SystemExit):
            run_step(*job)
            self.wfile.write(b"+")

    def _end_with_client(self) -> None:
        self.connection.recv(1)
        os._exit(1)


def _serve(parent: int, steps: list[str]) -> None:
    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):  # Windows has neither
        max_children, request_queue_size, timeout = 1024, 1024, 0.02

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for module in (f"lidc_cad.steps.{step}" for step in steps):
        with suppress(Exception):  # a fault in a step is left for its own job to report
            load_run(module)
            getattr(sys.modules[module], "warm_up", list)()
    with suppress(OSError), Server(os.environ[_ADDRESS], _Job) as server:
        while os.getppid() == parent:
            server.handle_request()
            server.collect_children()


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2:])
