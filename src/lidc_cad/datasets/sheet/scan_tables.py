"""One scan's rows, grouped into nodules, as rows of a data set's tables."""

import hashlib
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from lidc_cad.core.records import OUTLINED, UNMARKED, Annotation
from lidc_cad.core.spelling import in_order
from lidc_cad.datasets.sheet.measuring import Measured
from lidc_cad.datasets.sheet.records import Row
from lidc_cad.errors import InputError
from lidc_cad.nodules.grouping import group_outlines, group_points
from lidc_cad.nodules.outlines import Filled, Nodule, Outline, Point, reading_order
from lidc_cad.nodules.tables import nodule_row, overlap_rows

MAX_READERS = 250  # of a nodule, as a patch counts its votes in bytes
_FAR = 30  # mm beyond both diameters; no two views of one nodule lie further apart


class MeasuredRow(NamedTuple):
    row: Row
    key: str = ""  # in the cache
    measured: Measured | None = None  # None for ratings without images


class Tables(NamedTuple):
    scans: list[dict[str, Any]]
    nodules: list[dict[str, Any]]
    annotations: list[dict[str, Any]]
    verdicts: list[dict[str, Any]]
    overlaps: list[dict[str, Any]]


def add_scan(members: list[MeasuredRow], dataset: str, found: Tables) -> None:
    """Group one scan's rows into nodules, and add to each of the tables."""
    first = min(members, key=lambda each: each.row.image)
    facts = first.measured.scan if first.measured else {}
    name = repr((dataset, first.row.patient, first.row.image, facts.get("dicom_uid")))
    uid = "S-" + hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:12]
    ids = {"patient_id": first.row.patient, "series_uid": uid}
    readers = in_order(each.row.reader for each in members if each.row.reader)
    outlines = _outlines(members, uid, readers)
    nodules = list(map(Nodule.of, _groups(outlines)))
    for nodule in nodules:
        _add_nodule(nodule, outlines, ids, readers, found)
    count = len(readers) or max(len(nodule.voting) for nodule in nodules)
    found.scans.append({**ids, "image": first.row.image, **facts, "readers": count})


def _outlines(
    members: list[MeasuredRow], uid: str, readers: list[str]
) -> dict[Outline, MeasuredRow]:
    """Without named readers, each row is another reader's."""
    outlines: dict[Outline, MeasuredRow] = {}
    seen: Counter[str] = Counter()
    named = [(repr((r.mask or r.point, r.label, r.nodule, r.reader)), r) for r, _, _ in members]
    places = sorted(range(len(members)), key=lambda at: named[at][0])
    for place, at in enumerate(places):
        (name, row), measured = named[at], members[at].measured
        seen[name] += 1
        reader = 1 + (readers.index(row.reader) if readers else place)
        annotation = Annotation(uid, f"{name}{seen[name]}", reader, {}, ())
        if measured:
            masks = dict(zip(measured.positions, measured.masks.values(), strict=True))
            outlines[Filled(annotation, filled=masks)] = members[at]
        else:
            outlines[Point(annotation, place=row.point, size=row.diameter_mm)] = members[at]
    return outlines


def _groups(outlines: dict[Outline, MeasuredRow]) -> list[list[Outline]]:
    stated: dict[str, list[Any]] = defaultdict(list)
    for outline, each in outlines.items():
        stated[each.row.nodule].append(outline)
    rest = stated.pop("", [])
    group = group_points if rest and isinstance(rest[0], Point) else group_outlines
    return [sorted(each, key=reading_order) for each in stated.values()] + group(rest)


def _add_nodule(
    nodule: Nodule,
    outlines: dict[Outline, MeasuredRow],
    ids: dict[str, str],
    readers: list[str],
    found: Tables,
) -> None:
    if len(nodule.voting) > MAX_READERS:
        number = outlines[nodule.largest].row.number
        raise InputError(f"the nodule of row {number} is past the limit of {MAX_READERS} readers.")
    _check_together([outlines[each] for each in nodule.outlines], nodule.outlines)
    votes = {}
    for place, outline in enumerate(nodule.outlines, start=1):
        row, key, measured = outlines[outline]
        reader = row.reader or str(place)
        height, width = outline.masks[outline.z].pixels.shape if measured else (np.nan, np.nan)
        if outline in nodule.voting:
            votes[reader] = {"verdict": OUTLINED, "annotation_id": outline.annotation.id}
        found.annotations.append(
            {
                "annotation_id": outline.annotation.id,
                "nodule_id": nodule.id,
                **ids,
                "reader": reader,
                "row": row.number,
                "mask": row.mask,
                "label": row.label,
                "z": outline.z,
                "width": width,
                "height": height,
                "votes": outline in nodule.voting,
                "largest": outline is nodule.largest,
                "diameter_mm": measured.diameter_mm if measured else row.diameter_mm,
                "volume_mm3": measured.volume_mm3 if measured else np.nan,
                "pixel_checksum": measured.pixel_checksum if measured else "",
                "key": key,
                "features": measured and len(measured.features),
            }
        )
    found.verdicts.extend(
        {"nodule_id": nodule.id, "reader": reader, **votes.get(reader, {"verdict": UNMARKED})}
        for reader in readers or votes
    )
    summary, largest = nodule_row(nodule, ids, None), outlines[nodule.largest].measured
    if largest:
        summary["slice_number"] = largest.slice_number(nodule.centroid[0])
        # One shared mask, or an outline from a point, says nothing of how far readers differ.
        rows = {each.annotation.id: outlines[each].row for each in nodule.voting}
        for pair in overlap_rows(nodule):
            one, other = rows[str(pair["first"])], rows[str(pair["second"])]
            if one.mask and other.mask and (one.mask, one.label) != (other.mask, other.label):
                found.overlaps.append(pair)
    else:
        summary |= {"width": np.nan, "height": np.nan}
    places = [
        m.centre if m else row.point for row, _, m in map(outlines.__getitem__, nodule.voting)
    ]
    found.nodules.append(summary | dict(zip("xyz", np.mean(places, axis=0).round(2), strict=True)))


def _check_together(members: list[MeasuredRow], outlines: list[Outline]) -> None:
    """Refuse a column `nodule` that joins rows far apart, as it must then mean something else."""
    if len(members) < 2 or not members[0].row.nodule:
        return
    places, sizes = [], []
    for (row, _, measured), outline in zip(members, outlines, strict=True):
        pixel = measured.scan["pixel_spacing"] if measured else 1
        places.append(outline.centroid * (1, pixel, pixel))
        sizes.append(np.nan_to_num(measured.diameter_mm if measured else row.diameter_mm))
    for other, place, size in zip(members, places, sizes, strict=True):
        if (gap := np.linalg.norm(place - places[0])) > _FAR + size + sizes[0]:
            raise InputError(
                f"rows {members[0].row.number} and {other.row.number} both have the nodule "
                f"{other.row.nodule!r}, but lie {gap:.0f} mm apart. If that column does not say "
                "which rows are one nodule, give it another title."
            )
