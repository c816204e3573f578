"""Finding XML documents in a folder or archive. Archives are read in memory, never unpacked."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO, cast

from lidc_cad.errors import InputError
from lidc_cad.io.folders import files_under

# LIDC has 1,319 files and 170 MB in all; the largest file has 2 MB.
MAX_FILE_BYTES = 32 * 2**20
MAX_TOTAL_BYTES = 2**30
MAX_FILES = 50_000

_DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_UNSUPPORTED = (RuntimeError, UnicodeError)  # a zip with a password, or an unknown method or name
_Opener = Callable[[], IO[bytes]]
_Member = tuple[str, int, _Opener]


def xml_documents(source: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each XML file in a folder, a zip, a tar or a single file."""
    try:
        for name, size, open_member in _members(source):
            if _is_xml(name):
                with open_member() as file:
                    yield name, file.read(size)
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} is a broken link. Mend or remove it.") from error
    except (*_DAMAGE, *_UNSUPPORTED) as error:
        raise InputError(f"{source} cannot be read ({error}). Download it again.") from error


def _is_xml(name: str) -> bool:
    # macOS writes a "._" companion, which is not XML, beside each file that it copies.
    return name.lower().endswith(".xml") and not PurePath(name).name.startswith("._")


def _members(source: Path) -> Iterator[_Member]:
    """Yield the name, size and an opener of each of a source's files.

    Folders and zips are checked whole before any file is read; a tar, as it streams past.
    """
    if source.is_dir() or _is_xml(source.name):
        names = files_under(source) if source.is_dir() else [str(source)]
        paths = map(Path, filter(_is_xml, names))
        files = ((str(p), p.stat().st_size, cast(_Opener, partial(p.open, "rb"))) for p in paths)
        yield from list(_within_limits(source, files))
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as zipped:
            entries = (
                (_inside(source, entry.filename), entry.file_size, partial(zipped.open, entry))
                for entry in zipped.infolist()
            )
            yield from list(_within_limits(source, entries))
    elif tarfile.is_tarfile(source):
        with tarfile.open(source) as tar:
            yield from _within_limits(source, (_tar_member(source, tar, each) for each in tar))
    else:
        raise InputError(f"{source} is not a folder, an XML file or a whole zip or tar archive.")


def _tar_member(source: Path, tar: tarfile.TarFile, member: tarfile.TarInfo) -> _Member:
    if not (member.isfile() or member.isdir()):
        raise InputError(f"{source} holds {member.name!r}, which is a link or device, not a file.")
    name = _inside(source, member.name) + "/" * member.isdir()
    return name, member.size, cast(_Opener, partial(tar.extractfile, member))


def _inside(archive: Path, name: str) -> str:
    path = PureWindowsPath(name)  # which knows both kinds of slash, and drive letters
    if path.anchor or ".." in path.parts:
        raise InputError(f"{archive} holds {name!r}, which points outside the archive's folder.")
    return f"{archive}/{name}"


def _within_limits(source: Path, members: Iterable[_Member]) -> Iterator[_Member]:
    total = 0
    for count, (name, size, opener) in enumerate(members, start=1):
        total += size
        if size > MAX_FILE_BYTES and _is_xml(name):
            raise InputError(f"{name} is larger than the limit of 32 MB for an XML file.")
        if total > MAX_TOTAL_BYTES or count > MAX_FILES:
            raise InputError(f"{source} holds more than the limit of 1 GB or {MAX_FILES:,} files.")
        yield name, size, opener
