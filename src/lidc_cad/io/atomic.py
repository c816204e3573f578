"""Writing a file so that it appears whole or not at all."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lidc_cad.io.ledger import Ledger

PARTIAL = ".partial-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to, and move it into place only if that succeeds."""
    # A job can outlive the run that started it, so each process writes under its own name.
    partial = path.with_name(f"{PARTIAL}{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        for ledger in map(Ledger, path.parents):
            if ledger.has_claimed(path):
                ledger.enter(path, partial)
        partial.replace(path)
    except OSError as error:
        raise OSError(f"{path} could not be written: {error.strerror or error}") from error
    finally:
        partial.unlink(missing_ok=True)


def write_json(content: Any, path: Path, indent: int | None = 2) -> None:
    write_text(json.dumps(content, indent=indent) + "\n", path)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_text(text: str, path: Path) -> None:
    write_bytes(text.encode(errors="backslashreplace"), path)


def write_bytes(content: bytes, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def remove_partial_files(ledger: Ledger, paths: Collection[Path]) -> None:
    """Delete what interrupted writes left beside these files, if it was to be one of ours."""
    for folder in {path.parent for path in paths}:
        for partial in folder.glob(f"{PARTIAL}*"):
            whole = folder / re.sub(rf"^{re.escape(PARTIAL)}\d+-", "", partial.name)
            if whole != partial and (whole in paths or ledger.has_claimed(whole)):
                partial.unlink(missing_ok=True)
