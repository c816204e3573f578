"""Checking the folder that a command is told to write to."""

from collections.abc import Iterable
from pathlib import Path

from lidc_cad.errors import InputError


def check_apart(out: Path, inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuse an `--out` that is no folder, or in which an output would replace something else."""
    if any(path.is_file() for path in (out, *out.parents)):
        raise InputError(f"--out {out} must be a folder.")
    is_in_a_run = (out / "../logs" / out.resolve().name).is_dir() and (out / "../.work").is_dir()
    if is_in_a_run or (out / ".work/claim").exists() or (out / "verdicts.csv").exists():
        raise InputError(f"--out {out} holds a run's results. Choose another folder.")
    for path in {path.resolve() for path in inputs} & {path.resolve() for path in outputs}:
        raise InputError(f"--out {out} would write over the input {path.name}. Choose another.")
