"""Noticing that downloaded files have changed. Snakemake would delete those that it tracked."""

import json
from collections.abc import Iterable
from pathlib import Path

from lidc_cad.sources.atomic import write_bytes
from lidc_cad.sources.folders import files_fingerprint


def write_receipt(files: Iterable[str], version: str, path: Path) -> None:
    names = list(files)
    receipt = {"version": version, "fingerprint": files_fingerprint(names), "files": names}
    write_bytes(json.dumps(receipt).encode(), path)


def cache_version(path: Path) -> str:
    """Give the receipt's version while its files are as they were, and a new one otherwise."""
    if not path.exists():
        return ""
    receipt = json.loads(path.read_bytes())
    now = files_fingerprint(receipt["files"])
    return receipt["version"] if now == receipt["fingerprint"] else now
