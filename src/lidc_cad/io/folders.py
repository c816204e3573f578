"""Listing and fingerprinting the files of an input."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lidc_cad.errors import InputError


def files_under(root: Path) -> list[str]:
    """List every file and broken link at any depth, sorted. Each linked folder is entered once."""
    found: list[str] = []
    folders, seen = [str(root)], set()
    for folder in folders:
        try:
            status = os.stat(folder)  # noqa: PTH116  (a Path for each of 250,000 names is slow)
            if (identity := (status.st_dev, status.st_ino or folder)) in seen:
                continue
            seen.add(identity)
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            raise InputError(f"{folder} cannot be listed: {error.strerror}.") from error
        for entry in entries:
            if entry.is_symlink() and not Path(entry.path).exists():
                found.append(entry.path)
            elif entry.is_dir():
                folders.append(entry.path)
            elif entry.is_file():  # not a pipe or device, which would never end
                found.append(entry.path)
    return sorted(found)


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def combined_checksum(checksums: Iterable[str]) -> str:
    """Return one SHA-256 for a set of files, whatever their names, order and copies."""
    return hashlib.sha256("\n".join(sorted(set(checksums))).encode()).hexdigest()


def listing_fingerprint(path: Path, ending: str = "") -> str:
    """Fingerprint a file, or the files in a folder that have this `ending`."""
    if not path.is_dir():
        return files_fingerprint([str(path)])
    return files_fingerprint(name for name in files_under(path) if name.lower().endswith(ending))


def files_fingerprint(names: Iterable[str]) -> str:
    """Digest names, sizes and times, so that a change is seen without reading any file."""
    digest = hashlib.sha256()
    for name in names:
        with suppress(OSError):  # a broken link, which its reader reports
            status = os.stat(name)  # noqa: PTH116
            # Unlike the time of modification, `st_ctime` is new even if a copy kept its date.
            times = status.st_mtime_ns, status.st_ctime_ns
            digest.update(os.fsencode(f"{name}\0{status.st_size}\0{times}\0"))
    return digest.hexdigest()
