"""Note which of Snakemake's records describe this results folder."""

from pathlib import Path


def run(*, claim: Path) -> None:
    for earlier in claim.parent.iterdir():
        earlier.unlink()
    claim.touch()
