"""Knowing which files in a folder are lidc-cad's, so that no other is ever replaced or deleted."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.sources.atomic import PARTIAL, write_bytes
from lidc_cad.sources.folders import file_checksum

RECORDS = ".lidc-cad"
_BEING_WRITTEN = b"being written"  # in place of a checksum, so that a killed run can resume


class Ledger:
    """The checksum of each file that lidc-cad wrote under `folder`, kept in `RECORDS` there.

    A file that has been edited since is the user's. Each record is a file of its own, so that
    commands that share a folder can run side by side.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def knows(self, path: Path) -> bool:
        return self._record(path).exists()

    def is_ours(self, path: Path) -> bool:
        if not path.is_file() or path.is_symlink() or not self.knows(path):
            return False
        record = self._record(path).read_bytes()
        return record == _BEING_WRITTEN or record == file_checksum(path).encode()

    def check(self, paths: Iterable[Path]) -> None:
        """Refuse to go on if anything that is not ours stands in the way of these files."""
        taken = (path for path in paths if os.path.lexists(path) and not self.is_ours(path))
        if found := sorted(set(taken)):
            listed = ", ".join(map(str, found[:5])) + f" and {len(found) - 5} more" * (
                len(found) > 5
            )
            raise InputError(
                f"this would replace or delete what lidc-cad did not write, or what was edited "
                f"since: {listed}. Move that away, or write somewhere else. Nothing was changed."
            )

    def reserve(self, paths: Collection[Path]) -> None:
        """`check` these files, and count whatever appears there as ours until it is recorded."""
        self.check(paths)
        for path in paths:
            write_bytes(_BEING_WRITTEN, self._record(path))

    def record(self, paths: Iterable[Path]) -> None:
        """Count these files as ours, as they are now."""
        for path in paths:
            if path.is_file():
                write_bytes(file_checksum(path).encode(), self._record(path))
            else:
                self._record(path).unlink(missing_ok=True)

    @contextmanager
    def writing(self, paths: Collection[Path]) -> Iterator[None]:
        """Reserve these files, and then record them. If none is written, no folder is left."""
        made = [each for each in (self.folder / RECORDS, self.folder) if not each.exists()]
        self.reserve(paths)
        try:
            yield
        finally:
            self.record(paths)
            for folder in made:
                with suppress(OSError):  # it is not empty
                    folder.rmdir()

    def remove(self, paths: Iterable[Path]) -> None:
        """Delete those of these files that are ours."""
        for path in filter(self.is_ours, paths):
            path.unlink(missing_ok=True)

    def remove_partial_files(self, paths: Collection[Path]) -> None:
        """Delete what an interrupted write left beside these files."""
        for folder in {path.parent for path in paths}:
            for partial in folder.glob(f"{PARTIAL}*"):
                whole = folder / re.sub(rf"^{re.escape(PARTIAL)}\d+-", "", partial.name)
                if whole != partial and (whole in paths or self.knows(whole)):
                    partial.unlink(missing_ok=True)

    def _record(self, path: Path) -> Path:
        name = os.fsencode(path.relative_to(self.folder).as_posix())
        return self.folder / RECORDS / hashlib.sha256(name).hexdigest()[:32]
