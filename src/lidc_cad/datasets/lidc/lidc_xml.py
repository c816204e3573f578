"""Annotations and marks from LIDC's XML."""

import hashlib
import math
from collections import Counter, defaultdict
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from lxml import etree

from lidc_cad.core.records import (
    MAX_IMAGE_SIDE,
    NON_NODULE,
    OUTLINED,
    SMALL,
    Annotation,
    Contour,
    Exclusion,
    Mark,
    Reading,
    annotation_id,
)
from lidc_cad.datasets.lidc.scales import LIDC_NAMES
from lidc_cad.errors import InputError
from lidc_cad.io.folders import combined_checksum
from lidc_cad.io.xml_files import xml_documents

# Bounds on the work that one file can ask for. LIDC's most are 49 outlines, 732,000 pixels and
# 8 readers.
MAX_READERS = 100
MAX_MARKS = 10_000
MAX_OUTLINES = 1000
MAX_MASK_PIXELS = 20_000_000

_NAMESPACE = "http://www.nih.gov"
_NIH = f"{{{_NAMESPACE}}}"
_PARSER = etree.XMLParser(resolve_entities=False, remove_blank_text=True, remove_comments=True)
_ROWS, _COLUMNS = (
    etree.XPath(f"n:edgeMap/n:{axis}/text()", namespaces={"n": _NAMESPACE}, smart_strings=False)
    for axis in ("yCoord", "xCoord")
)


class _Document(NamedTuple):
    path: str
    series_uid: str
    readers: int
    annotations: list[Annotation]
    marks: list[Mark]
    exclusions: list[Exclusion]
    checksum: str


def read_xml(source: Path) -> Reading:
    """Read every outline and mark in a folder or archive of LIDC XML, one file for each scan."""
    versions = defaultdict(list)
    exclusions = []
    for path, content in xml_documents(Path(source)):
        if document := _parse(path, content):
            versions[document.series_uid].append(document)
        else:
            exclusions.append(Exclusion(path, "XML file that is not a CT reading"))
    if not versions:
        raise InputError(f"{source} holds no LIDC XML for CT. Check the `annotations` setting.")

    chosen = [_authoritative(versions[series_uid]) for series_uid in sorted(versions)]
    for document in chosen:
        exclusions += document.exclusions
        exclusions += [
            Exclusion(other.path, "XML file repeated or corrected by another for the same scan")
            for other in versions[document.series_uid]
            if other is not document
        ]
    return Reading(
        readers={document.series_uid: document.readers for document in chosen},
        marks=[mark for document in chosen for mark in document.marks],
        annotations=[annotation for document in chosen for annotation in document.annotations],
        exclusions=sorted(exclusions),
        checksum=combined_checksum(document.checksum for document in chosen),
    )


def _authoritative(versions: list[_Document]) -> _Document:
    """Choose among the files of one scan. Only its name marks TCIA's correction as later."""
    corrections = [v for v in versions if "correction" in PurePath(v.path).name.lower()]
    first, *others = sorted(corrections or versions, key=lambda version: version.path)
    for other in others:
        if other.checksum != first.checksum and _content(other) != _content(first):
            raise InputError(
                f"{first.path} and {other.path} give different marks for one scan. "
                "Remove one, or put 'correction' in the name of the one that counts."
            )
    return first


def _content(document: _Document) -> list[tuple]:
    return [*sorted(document.marks)] + [
        (a.id, a.reader, a.ratings, [(c.z, c.inclusion, c.points.tobytes()) for c in a.contours])
        for a in document.annotations
    ]


def _parse(path: str, content: bytes) -> _Document | None:
    try:
        root = etree.fromstring(content, _PARSER)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{path} is truncated or is not sound XML ({error.msg}). Replace or remove it."
        ) from error
    if root.tag != f"{_NIH}LidcReadMessage":
        return None
    if root.getroottree().docinfo.doctype:
        raise InputError(f"{path} has a DOCTYPE, which could define entities. LIDC's XML has none.")

    sessions, element = root.findall(f"{_NIH}readingSession"), root
    try:
        series_uid = _text(root, f"ResponseHeader/{_NIH}SeriesInstanceUid")
        checksum = hashlib.sha256(content).hexdigest()
        document = _Document(path, series_uid, len(sessions), [], [], [], checksum)
        for reader, session in enumerate(sessions, start=1):
            for element in session.iterfind(f"{_NIH}unblindedReadNodule"):
                _add_nodule(document, element, reader)
            for element in session.iterfind(f"{_NIH}nonNodule"):
                _add_non_nodule(document, element, reader)
    except (ValueError, OverflowError) as error:
        place = f"{path}, in the element at line {element.sourceline}"
        raise InputError(f"{place}: {error}.") from error
    if len(sessions) > MAX_READERS or len(document.marks) > MAX_MARKS:
        raise InputError(
            f"{path} is past the limit of {MAX_READERS} readers or {MAX_MARKS:,} marks a scan."
        )
    _check_outlines(path, document.annotations)
    return document


def _check_outlines(path: str, annotations: list[Annotation]) -> None:
    for name, count in Counter(a.xml_nodule_id for a in annotations).items():
        if count > 1:
            raise InputError(f"{path}: {count} outlines share the noduleID {name!r}.")
    pixels = 0
    for annotation in annotations:
        points = np.concatenate([contour.points for contour in annotation.contours])
        height, width = (np.ptp(points, axis=0) + 1).tolist()
        pixels += height * width * len(annotation.contours)
    if len(annotations) > MAX_OUTLINES or pixels > MAX_MASK_PIXELS:
        raise InputError(
            f"{path} is past the limit of {MAX_OUTLINES:,} outlines a scan, or of "
            f"{MAX_MASK_PIXELS:,} pixels in their masks."
        )


def _add_nodule(document: _Document, nodule: etree._Element, reader: int) -> None:
    contours = [_contour(roi) for roi in nodule.iterfind(f"{_NIH}roi")]
    drawn = [contour for contour in contours if contour.inclusion and len(contour.points)]
    is_outline = any(len(contour.points) > 1 for contour in contours)
    if is_outline and (annotation := _annotation(document, nodule, reader, contours)):
        document.annotations.append(annotation)
    elif drawn:
        middle, verdict = drawn[len(drawn) // 2], OUTLINED if is_outline else SMALL
        row, column = middle.points.mean(axis=0).round().astype(int).tolist()
        document.marks.append(Mark(document.series_uid, reader, verdict, middle.z, row, column))


def _add_non_nodule(document: _Document, mark: etree._Element, reader: int) -> None:
    try:
        row, column = (int(_text(mark, f"locus/{_NIH}{axis}Coord")) for axis in "yx")
        _check_coordinates(np.array([row, column]))
        place = _position(mark), row, column
        document.marks.append(Mark(document.series_uid, reader, NON_NODULE, *place))
    except ValueError as error:
        item = f"{document.path} line {mark.sourceline}"
        document.exclusions.append(Exclusion(item, f"non-nodule mark in which {error}"))


def _annotation(
    document: _Document, nodule: etree._Element, reader: int, contours: list[Contour]
) -> Annotation | None:
    series_uid, exclusions = document.series_uid, document.exclusions
    lines = tuple(contour for contour in contours if len(contour.points) > 1)
    name = _text(nodule, "noduleID")
    item = annotation_id(series_uid, name)
    texts = {
        rating: nodule.findtext(f"{_NIH}characteristics/{_NIH}{tag}", "").strip()
        for rating, tag in LIDC_NAMES.items()
    }
    if not all(texts.values()):
        exclusions.append(Exclusion(item, "outline without all nine ratings"))
        return None
    if not any(contour.inclusion for contour in lines):
        exclusions.append(Exclusion(item, "outline made of holes only"))
        return None
    exclusions += [
        Exclusion(f"{item} contour {number}", "contour of one point")
        for number, contour in enumerate(contours, start=1)
        if len(contour.points) <= 1
    ]
    ratings = {rating: int(text) for rating, text in texts.items()}
    if max(map(abs, ratings.values())) > 99:
        raise ValueError("a rating has more than two digits")
    return Annotation(series_uid, name, reader, ratings, lines)


def _contour(roi: etree._Element) -> Contour:
    rows, columns = _ROWS(roi), _COLUMNS(roi)
    if len(rows) != len(columns):
        raise ValueError("an edgeMap lacks its xCoord or yCoord")
    points = np.array([rows, columns], dtype=np.int64).T
    _check_coordinates(points)
    z = _position(roi)
    inclusion = _text(roi, "inclusion").upper()
    if inclusion not in ("TRUE", "FALSE"):
        raise ValueError(f"inclusion is {inclusion!r}, not TRUE or FALSE")
    slice_uid = roi.findtext(f"{_NIH}imageSOP_UID", "").strip()
    return Contour(z, slice_uid, inclusion == "TRUE", points.astype(np.int16, order="C"))


def _check_coordinates(points: np.ndarray) -> None:
    if len(points) and not 0 <= points.min() <= points.max() < MAX_IMAGE_SIDE:
        raise ValueError(f"a coordinate is outside 0 to {MAX_IMAGE_SIDE - 1}")


def _position(element: etree._Element) -> float:
    z = float(_text(element, "imageZposition"))
    if not math.isfinite(z):
        raise ValueError(f"imageZposition is {z}")
    return z


def _text(parent: etree._Element, tag: str) -> str:
    if text := parent.findtext(f"{_NIH}{tag}", "").strip():
        return text
    raise ValueError(f"{tag.replace(_NIH, '')} is missing")
