"""The files that a sheet's paths mean, whichever system they were typed on."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from lidc_cad.errors import InputError
from lidc_cad.io.folders import files_under

_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
_DATA_FILE = re.compile(rb"(?im)^(?:ElementDataFile *=|data ?file *:) *(.+?)\s*$")


def is_picture(path: Path | str) -> bool:
    return str(path).lower().endswith(_PICTURES)


def located(cells: Iterable[str], root: Path) -> dict[str, str]:
    """Return the path that each cell names. Relative ones start at `root`.

    As on Windows, either slash divides folders, and letter case matters only where it must. Paths
    on a drive that this system lacks are looked for under `root`.
    """
    typed = {cell: cell.strip('"').replace("\\", "/") for cell in cells if cell}
    abroad: dict[str, dict[str, tuple[str, ...]]] = {}  # by the drive and its first folder
    for cell, path in typed.items():
        if os.name != "nt" and PureWindowsPath(path).drive and not os.path.exists(path):  # noqa: PTH110
            parts = PureWindowsPath(path).parts
            abroad.setdefault("".join(parts[:-1][:2]).lower(), {})[cell] = parts
    listing = cache(_names_in)
    for paths in abroad.values():
        levels = zip(*(parts[:-1] for parts in paths.values()), strict=False)
        shared = len(list(takewhile(lambda names: len(set(map(str.lower, names))) == 1, levels)))
        # The same cut for all, so that a missing file is not taken for another of its name.
        for cut in range(1, shared + 1 if len(abroad) == 1 or len(paths) > 1 else 2):
            tails = {cell: "/".join(parts[cut:]) for cell, parts in paths.items()}
            if any(os.path.exists(_any_case(root / tail, listing)) for tail in tails.values()):  # noqa: PTH110
                typed |= tails
                break
    return {
        cell: str(_any_case(root / os.path.expanduser(path), listing))  # noqa: PTH111  (never raises)
        for cell, path in typed.items()
    }


def files_of(path: str) -> list[str]:
    """List all that is read for an image or mask: a folder's files, or a header and its data."""
    if os.path.isdir(path):  # noqa: PTH112  (never raises)
        with suppress(InputError):  # its reader reports it
            return files_under(Path(path))
    if path.lower().endswith((".mhd", ".nhdr")) and os.path.isfile(path):  # noqa: PTH113
        with Path(path).open("rb") as header:
            names = _DATA_FILE.findall(header.read(2**16))
        return [path, *(str(Path(path).parent / os.fsdecode(name)) for name in names)]
    return [path]


def _any_case(path: Path, listing: Callable[[Path], dict[str, list[str]]]) -> Path:
    if os.path.lexists(path) or path == path.parent:
        return path
    parent = _any_case(path.parent, listing)
    names = listing(parent).get(path.name.casefold(), [])
    return parent / (names[0] if len(names) == 1 else path.name)


def _names_in(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        for entry in folder.iterdir():
            names.setdefault(entry.name.casefold(), []).append(entry.name)
    return names
