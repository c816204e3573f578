"""Telling which CT slice a DICOM file is, from as few of its bytes as possible.

A whole download has 244,000 files, so this takes pydicom's raw elements and builds no data set.
"""

import io
import math
import zlib
from typing import BinaryIO

from pydicom import uid
from pydicom.filereader import data_element_generator
from pydicom.tag import Tag

from lidc_cad.sources.records import Exclusion, Slice

NOT_DICOM = "file that is neither DICOM nor a volume"
NOT_A_SLICE = "DICOM file that is not a CT slice"
DAMAGED = "DICOM file whose header is truncated or damaged"

_CLASS, _SYNTAX = int(Tag("MediaStorageSOPClassUID")), int(Tag("TransferSyntaxUID"))
_IMAGE_TYPE, _SLICE, _MODALITY, _PATIENT, _SERIES, _POSITION = _WANTED = [
    int(Tag(keyword))
    for keyword in (
        "ImageType",
        "SOPInstanceUID",
        "Modality",
        "PatientID",
        "SeriesInstanceUID",
        "ImagePositionPatient",
    )
]
_END_OF_META = 0x0002FFFF
_LONGEST_VALUE = 1024  # bytes; a damaged length must not be read


def identify(file: BinaryIO, path: str) -> Slice | Exclusion:
    start = file.read(132)
    has_preamble = start[128:] == b"DICM"
    if not has_preamble and start[:2] not in (b"\x02\x00", b"\x08\x00"):
        return Exclusion(path, DAMAGED if path.lower().endswith(".dcm") else NOT_DICOM)
    file.seek(132 if has_preamble else 0)
    try:
        meta = _read(file, [_CLASS, _SYNTAX], _END_OF_META)
        if meta.get(_CLASS) == uid.MediaStorageDirectoryStorage:
            return Exclusion(path, NOT_A_SLICE)
        syntax = meta.get(_SYNTAX)
        if syntax == uid.DeflatedExplicitVRLittleEndian:
            file = io.BytesIO(
                zlib.decompressobj(-zlib.MAX_WBITS).decompress(file.read(2**20), 2**20)
            )
        values = _read(file, _WANTED, _POSITION, syntax)
        if not file.read(8):  # more always follows, so this was cut, perhaps in mid-value
            return Exclusion(path, DAMAGED)
        if values[_MODALITY] != "CT" or "LOCALIZER" in values.get(_IMAGE_TYPE, ""):
            return Exclusion(path, NOT_A_SLICE)
        z = float(values[_POSITION].split("\\")[2])
        if math.isfinite(z):
            return Slice(path, values.get(_PATIENT, ""), values[_SERIES], values[_SLICE], z)
    except Exception:  # pydicom raises a dozen unrelated types on damaged files
        pass
    return Exclusion(path, DAMAGED)


def _read(file: BinaryIO, tags: list[int], last: int, syntax: str | None = None) -> dict[int, str]:
    """Read these tags' text. With no `syntax` given, pydicom tells implicit VR from explicit."""
    elements = data_element_generator(
        file,
        is_implicit_VR=syntax == uid.ImplicitVRLittleEndian,
        is_little_endian=syntax != uid.ExplicitVRBigEndian,
        stop_when=lambda tag, vr, length: int(tag) > last,
        defer_size=_LONGEST_VALUE,
        specific_tags=tags,
    )
    return {
        int(element.tag): element.value.decode("latin-1").strip("\0 ")
        for element in elements
        if isinstance(element.value, bytes)
    }
