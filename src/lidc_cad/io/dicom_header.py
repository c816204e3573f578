"""Telling which CT slice a DICOM file is, from as few of its bytes as possible.

A whole download has 244,000 files. pydicom spends nearly all its time on the elements that are not
wanted, so a compiled loop steps over those. Pixels are left to pydicom.
"""

import math
import zlib
from collections.abc import Callable

import numpy as np

from lidc_cad.core.records import Exclusion, Slice
from lidc_cad.runtime.compiling import compiled

NOT_DICOM = "file that is neither DICOM nor a volume"
NOT_A_SLICE = "DICOM file that is not a CT slice"
DAMAGED = "DICOM file whose header is truncated or damaged"

_TAGS = (
    0x0002_0002,  # MediaStorageSOPClassUID
    0x0002_0010,  # TransferSyntaxUID
    0x0008_0008,  # ImageType
    0x0008_0018,  # SOPInstanceUID
    0x0008_0060,  # Modality
    0x0010_0020,  # PatientID
    0x0020_000E,  # SeriesInstanceUID
    0x0020_0032,  # ImagePositionPatient
)
_DIRECTORY = "1.2.840.10008.1.3.10"
_BIG_ENDIAN, _DEFLATED = b"1.2.840.10008.1.2.2", "1.2.840.10008.1.2.1.99"
_LONG_VRS = b"OBODOFOLOVOWSQSVUCUNURUTUV"  # their length takes four bytes
_LONGEST_VALUE = 1024
_READS = (2048, 2**16, 2**26)  # LIDC's headers reach the slice position within the first


def identify(read: Callable[[int], bytes], path: str) -> Slice | Exclusion:
    """Tell which CT slice a file is, or why it is none.

    `read` gives the file's next bytes.
    """
    head = read(_READS[0])
    start = 132 if head[128:132] == b"DICM" else 0
    if not start and head[:2] not in (b"\x02\x00", b"\x08\x00"):
        return Exclusion(path, DAMAGED if path.lower().endswith(".dcm") else NOT_DICOM)
    try:
        values, is_whole = _read(head, start)
        for size in _READS[1:]:
            if not is_whole:
                head += read(size)
                values, is_whole = _read(head, start)
        kind, _, image_type, slice_uid, modality, patient, series_uid, position = values
        if kind == _DIRECTORY:
            return Exclusion(path, NOT_A_SLICE)
        if is_whole and modality and (modality != "CT" or "LOCALIZER" in image_type):
            return Exclusion(path, NOT_A_SLICE)
        z = float(position.split("\\")[2])
        if is_whole and modality and slice_uid and series_uid and math.isfinite(z):
            return Slice(path, patient, series_uid, slice_uid, z)
    except (ValueError, IndexError, zlib.error):
        pass
    return Exclusion(path, DAMAGED)


def _read(head: bytes, start: int, may_inflate: bool = True) -> tuple[list[str], bool]:
    """Return the text of each of the `_TAGS`, and whether the header goes on past them all."""
    text = bytearray(len(_TAGS) * _LONGEST_VALUE)
    length, end_of_meta, is_whole = _walk(head, start, text)
    values = text[:length].decode("latin-1").split("\n")
    if values[1] != _DEFLATED or not may_inflate:
        return values, is_whole
    return _read(
        zlib.decompressobj(-zlib.MAX_WBITS).decompress(head[end_of_meta:], 2**20),
        0,
        may_inflate=False,
    )


@compiled()
def _walk(head: bytes, at: int, text: bytearray) -> tuple[int, int, bool]:
    """Write the wanted values into `text`, a line each. Give its length and the meta's end."""
    places = np.zeros((len(_TAGS), 2), np.int64)
    depth = end_of_meta = 0
    is_implicit = is_big = is_whole = False
    while at + 12 <= len(head):
        has_type = 65 <= head[at + 4] <= 90 and 65 <= head[at + 5] <= 90  # two capital letters
        if not end_of_meta and _number(head, at, 2, False) != 2:
            # Some writers name the wrong syntax, so the first element decides, as in pydicom.
            end_of_meta, is_implicit, is_big = at, not has_type, _is(head, places[1], _BIG_ENDIAN)
        group = _number(head, at, 2, is_big)
        tag = group << 16 | _number(head, at + 2, 2, is_big)
        if not depth and tag > _TAGS[-1]:
            is_whole = True
            break
        if is_implicit or group == 0xFFFE or not has_type:
            length, at = _number(head, at + 4, 4, is_big), at + 8
        elif _is_long(head[at + 4], head[at + 5]):
            length, at = _number(head, at + 8, 4, is_big), at + 12
        else:
            length, at = _number(head, at + 6, 2, is_big), at + 8
        if length == 0xFFFFFFFF:  # a sequence or item that a delimiter ends
            depth += 1
            continue
        if tag in (0xFFFE_E00D, 0xFFFE_E0DD):
            depth -= 1
        for index, wanted in enumerate(_TAGS):
            if tag == wanted and not depth and length < _LONGEST_VALUE and at + length <= len(head):
                places[index, 0], places[index, 1] = _stripped(head, at, at + length)
        at += length

    written = 0
    for index in range(len(_TAGS)):
        for at in range(places[index, 0], places[index, 1]):
            text[written], written = max(head[at], 32), written + 1
        text[written], written = 10, written + 1
    return written - 1, end_of_meta, is_whole


@compiled()
def _number(head: bytes, at: int, size: int, is_big: bool) -> int:
    value = 0
    for byte in range(size):
        value = value << 8 | head[at + (byte if is_big else size - 1 - byte)]
    return value


@compiled()
def _stripped(head: bytes, start: int, end: int) -> tuple[int, int]:
    while start < end and head[end - 1] <= 32:
        end -= 1
    while start < end and head[start] <= 32:
        start += 1
    return start, end


@compiled()
def _is(head: bytes, place: np.ndarray, value: bytes) -> bool:
    is_equal = place[1] - place[0] == len(value)
    for index in range(len(value)):
        is_equal = is_equal and head[place[0] + index] == value[index]
    return is_equal


@compiled()
def _is_long(first: int, second: int) -> bool:
    for at in range(0, len(_LONG_VRS), 2):
        if _LONG_VRS[at] == first and _LONG_VRS[at + 1] == second:
            return True
    return False
