"""Knowing which files in a folder are lidc-cad's, so that no other is ever replaced or deleted."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.io.folders import file_checksum

RECORDS = ".lidc-cad"


class Ledger:
    """The checksums of the files that lidc-cad wrote under `folder`, kept in `RECORDS` there.

    A command first claims its outputs' paths. From then on, `atomic.replacing` enters each file's
    checksum just before it moves the file into place, so a kill at any moment leaves the ledger
    true. Each path has a record of its own, so jobs can write side by side.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has_claimed(self, path: Path) -> bool:
        return self._record(path).exists()

    def is_ours(self, path: Path) -> bool:
        """Whether lidc-cad wrote this file, and it is unchanged.

        An edited file is the user's. A log grows as it is written, so it has no checksum.
        """
        if not path.is_file() or path.is_symlink() or not self.has_claimed(path):
            return False
        return path.suffix == ".log" or file_checksum(path) in self._record(path).read_text()

    def check(self, paths: Iterable[Path]) -> None:
        """Refuse to go on if anything that is not ours stands in the way of these files."""
        taken = (path for path in paths if os.path.lexists(path) and not self.is_ours(path))
        if found := sorted(set(taken)):
            more = f" and {len(found) - 5} more" * (len(found) > 5)
            raise InputError(
                "this would replace or delete what lidc-cad did not write, or what was edited "
                f"since: {', '.join(map(str, found[:5]))}{more}. Move that away, or write "
                "somewhere else."
            )

    def claim(self, paths: Collection[Path]) -> None:
        """Make sure that these paths are free or ours, and record what is written to them."""
        self.check(paths)
        (self.folder / RECORDS).mkdir(parents=True, exist_ok=True)
        for path in paths:
            self._record(path).touch()

    @contextmanager
    def writing(self, paths: Collection[Path]) -> Iterator[None]:
        """`claim` these paths for a command. If it writes nothing, it leaves nothing behind."""
        made = [each for each in (self.folder / RECORDS, self.folder) if not each.exists()]
        self.claim(paths)
        try:
            yield
        finally:
            for path in (path for path in paths if not path.exists()):
                self._record(path).unlink(missing_ok=True)
            for folder in made:
                with suppress(OSError):  # it is not empty
                    folder.rmdir()

    def enter(self, path: Path, content: Path | None = None) -> None:
        """Count a file as ours, as it is now, or as it will be once `content` has replaced it."""
        (self.folder / RECORDS).mkdir(exist_ok=True)
        with self._record(path).open("a") as record:
            record.write(file_checksum(content or path) + "\n")

    def remove(self, paths: Iterable[Path]) -> None:
        """Delete those of these files that are ours."""
        for path in filter(self.is_ours, paths):
            path.unlink(missing_ok=True)

    def _record(self, path: Path) -> Path:
        name = os.fsencode(path.relative_to(self.folder).as_posix())
        return self.folder / RECORDS / hashlib.sha256(name).hexdigest()[:32]
