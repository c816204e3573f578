"""Running the workflow as a user does, in a folder of the test's own."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SHEET = "lidc/tcia-diagnosis-data-2012-04-20.xls"


def quick_config(experiments=(), **settings):
    return {"experiments": {"paper": {"repeats": 2}, **dict(experiments)}, **settings}


def command(folder, config, *arguments, cores=2):
    (folder / "config.json").write_text(json.dumps(config, default=str))
    options = ["--snakefile", ROOT / "Snakefile", "--cores", cores, "--configfile", "config.json"]
    return [sys.executable, "-m", "snakemake", *map(str, [*arguments, *options])]


def snakemake(folder, config, *arguments, cores=2, fails=False):
    """Run, check the exit status, and return all that was printed."""
    done = subprocess.run(
        command(folder, config, *arguments, cores=cores), cwd=folder, capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert (done.returncode != 0) == fails, output
    assert "Traceback" not in output, output
    return output


def copy_of_checkout(folder):
    """Copy the files that git would, with any edits not yet committed."""
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def tables(results):
    """Give the content of every table that does not depend on the route taken."""
    by_route = {"data/exclusions.csv", "data/slices.csv", "data/coordinates.csv"}
    paths = (
        path for path in results.rglob("*") if path.suffix in (".csv", ".gz", ".md", ".tex", ".txt")
    )
    named = {path.relative_to(results).as_posix(): path for path in paths}
    return {
        # A gzip header differs between versions of Python.
        name: (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())
        for name, path in named.items()
        if name not in by_route and not name.startswith(".work")
    }


def differences(first, second):
    return sorted(
        name for name in first.keys() | second.keys() if first.get(name) != second.get(name)
    )


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}
