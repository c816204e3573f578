"""Noticing that downloaded files have changed. Snakemake would delete those that it tracked."""

import json
from collections.abc import Iterable
from pathlib import Path

from lidc_cad.io.atomic import write_bytes
from lidc_cad.io.folders import files_fingerprint


def write_cache_state(files: Iterable[str], version: str, path: Path) -> None:
    names = list(files)
    state = {"version": version, "fingerprint": files_fingerprint(names), "files": names}
    write_bytes(json.dumps(state).encode(), path)


def cache_version(path: Path) -> str:
    """Return the state's version while its files are as they were, and a new one otherwise."""
    if not path.exists():
        return ""
    state = json.loads(path.read_bytes())
    now = files_fingerprint(state["files"])
    return state["version"] if now == state["fingerprint"] else now
