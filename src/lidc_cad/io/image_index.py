"""Telling which slice or scan each file in a folder of images is."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from lidc_cad.core.records import VOLUME, Exclusion, Slice
from lidc_cad.io import dicom_header, volume_files

# Annotations, and the voxels beside a .mhd or .nhdr header.
_COMPANIONS = (".xml", ".raw", ".zraw", ".raw.gz")
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)  # the second is for Windows


def index_files(paths: Iterable[str], uid_root: str = "") -> tuple[list[Slice], list[Exclusion]]:
    """Tell which slice or scan each file is, opening none more than once.

    A volume is known by the series UID in its name: one that starts with `uid_root`, if any does.
    """
    entries = [_identify(path, uid_root) for path in paths]
    slices = [entry for entry in entries if isinstance(entry, Slice)]
    return slices, [entry for entry in entries if isinstance(entry, Exclusion)]


def _identify(path: str, uid_root: str) -> Slice | Exclusion | None:
    """Return None for a file that goes with the images, and so is not left out."""
    name = path.rpartition(os.sep)[2].lower()
    if name.endswith(_COMPANIONS):
        return None
    if name.startswith("._"):  # macOS writes one of these beside each file that it copies
        return Exclusion(path, dicom_header.NOT_DICOM)
    if name.endswith(volume_files.ENDINGS):
        return _identify_volume(path, uid_root)
    try:
        file = os.open(path, _READ_BYTES)  # a file object would take as long as all the rest
        try:
            if hasattr(os, "posix_fadvise"):  # or the system reads far ahead, into the pixels
                os.posix_fadvise(file, 0, 0, os.POSIX_FADV_RANDOM)
            return dicom_header.identify(partial(os.read, file), path)
        finally:
            os.close(file)
    except OSError as error:
        return Exclusion(path, f"file that cannot be opened ({error.strerror})")


def _identify_volume(path: str, uid_root: str) -> Slice | Exclusion:
    name = Path(path).name
    rooted = re.findall(re.escape(uid_root) + "[0-9]+", name) if uid_root else []
    if numbers := rooted or re.findall(r"[0-9]+(?:\.[0-9]+){2,}", name):
        return Slice(path, "", max(numbers, key=len), "", np.nan, VOLUME)  # not a date beside it
    return Exclusion(path, "volume with no series UID in its name")
