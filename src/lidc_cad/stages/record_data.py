"""Record what the data tables were made from, and all that they leave out."""

import platform
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from lidc_cad.stages.files import read_csv, read_json, write_csv, write_json

_PACKAGES = (
    "lidc-cad",
    "lxml",
    "matplotlib",
    "numba",
    "numpy",
    "pandas",
    "pydicom",
    "pylidc",
    "scikit-image",
    "scikit-learn",
    "snakemake",
)


def run(
    *,
    sources: dict[str, str],
    left_out: list[Path],
    checksums: list[Path],
    exclusions: Path,
    provenance: Path,
) -> None:
    write_csv(pd.concat(map(read_csv, left_out)), exclusions)
    digests = {key: digest for path in checksums for key, digest in read_json(path).items()}
    write_json({"settings": sources, "sha256": digests, "versions": versions()}, provenance)


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}
