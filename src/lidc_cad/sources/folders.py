"""Listing and fingerprinting the files of an input."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from lidc_cad.errors import InputError


def files_under(root: Path) -> list[str]:
    """List every file at any depth, sorted. Links are followed, and each folder is seen once."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}.")

    found: list[str] = []
    seen = set()
    for folder, subfolders, names in os.walk(root, followlinks=True, onerror=refuse):
        real = os.path.realpath(folder)
        if real in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders.sort()
        found += (f"{folder}{os.sep}{name}" for name in names)
    return sorted(found)


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def combined_checksum(checksums: Iterable[str]) -> str:
    """Give one SHA-256 for a set of files, whatever their names, order and copies."""
    return hashlib.sha256("\n".join(sorted(set(checksums))).encode()).hexdigest()


def listing_fingerprint(path: Path) -> str:
    """Digest names, sizes and times, so that a change is seen without reading any file."""
    digest = hashlib.sha256()
    for name in files_under(path) if path.is_dir() else [str(path)]:
        try:
            status = os.stat(name)  # noqa: PTH116  (a Path for each of 250,000 files is slow)
        except OSError:
            continue  # a broken link, which its reader reports
        digest.update(os.fsencode(f"{name}\0{status.st_size}\0{status.st_mtime_ns}\0"))
    return digest.hexdigest()
