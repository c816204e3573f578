"""Time whole runs as a user waits for them, and print a Markdown table."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from tabulate import tabulate

SNAKEFILE = Path(__file__).resolve().parents[1] / "Snakefile"


def timed_run(folder: Path, cores: int, *config: str) -> tuple[float, float]:
    """Give the seconds taken, and the peak resident memory of all processes together in GB."""
    command = [sys.executable, "-m", "snakemake", "-s", str(SNAKEFILE), "--cores", str(cores)]
    # An empty cache makes the first run in a folder compile, as after installation.
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "numba")}
    log, peak, start = folder / "output.txt", 0, time.perf_counter()
    with log.open("w") as output:
        process = psutil.Popen(
            [*command, "--config", *config],
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(log.read_text())
    return time.perf_counter() - start, peak / 2**30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", nargs=3, type=Path, metavar=("XML", "DICOM", "SHEET"))
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    routes: dict[str, list[str]] = {"default": []}
    if options.real:
        keys = ("annotations", "images", "diagnosis")
        routes["XML and DICOM"] = [
            f"{key}={path.resolve()}" for key, path in zip(keys, options.real, strict=True)
        ]

    rows = []
    for route, config in routes.items():
        with tempfile.TemporaryDirectory() as folder:
            for state, results in (
                ("first, with compilation", "a"),
                ("compiled", "b"),
                ("nothing changed", "b"),
            ):
                seconds, memory = timed_run(
                    Path(folder), options.cores, f"results={results}", *config
                )
                rows.append([route, state, seconds, memory])
    rows = [[*row, row[2] / rows[0][2]] for row in rows]
    print(
        tabulate(
            rows,
            ["route", "run", "seconds", "peak GB", "time over the first row's"],
            "pipe",
            floatfmt=".2f",
        )
    )


if __name__ == "__main__":
    main()
