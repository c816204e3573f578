"""Finding XML documents in a folder or archive. Archives are read in memory, never unpacked."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import IO, cast

from lidc_cad.errors import InputError
from lidc_cad.sources.folders import files_under

# LIDC has 1,319 files and 170 MB in all; the largest file has 2 MB.
MAX_FILE_BYTES = 32 * 2**20
MAX_TOTAL_BYTES = 2 * 2**30

_DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_Opener = Callable[[], IO[bytes]]
_Member = tuple[str, int, _Opener]


def xml_documents(source: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each XML file in a folder, a zip, a tar or a single file."""
    total = 0
    try:
        for name, size, open_member in _members(source):
            total += size
            if total > MAX_TOTAL_BYTES:
                raise InputError(f"{source} holds more than the limit of 2 GB.")
            if not _is_xml(name):
                continue
            if size > MAX_FILE_BYTES:
                raise InputError(f"{name} is larger than the limit of 32 MB for an XML file.")
            with open_member() as file:
                yield name, file.read(size)
    except _DAMAGE as error:
        raise InputError(f"{source} cannot be read ({error}). Download it again.") from error


def _is_xml(name: str) -> bool:
    # macOS writes a "._" companion, which is not XML, beside each file that it copies.
    return name.lower().endswith(".xml") and not PurePath(name).name.startswith("._")


def _members(source: Path) -> Iterator[_Member]:
    if source.is_dir() or _is_xml(source.name):
        names = files_under(source) if source.is_dir() else [str(source)]
        for path in map(Path, filter(_is_xml, names)):
            yield str(path), path.stat().st_size, cast(_Opener, partial(path.open, "rb"))
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as zipped:
            for entry in zipped.infolist():
                yield f"{source}/{entry.filename}", entry.file_size, partial(zipped.open, entry)
    elif tarfile.is_tarfile(source):
        with tarfile.open(source) as tar:
            for member in filter(tarfile.TarInfo.isfile, tar):
                opener = cast(_Opener, partial(tar.extractfile, member))
                yield f"{source}/{member.name}", member.size, opener
    else:
        raise InputError(f"{source} is not a folder, an XML file or a whole zip or tar archive.")
