"""The tables of annotations, nodules, verdicts and overlaps."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lidc_cad.core.records import NON_NODULE, SMALL, UNMARKED, Reading
from lidc_cad.core.scale import Scale
from lidc_cad.nodules.grouping import group_outlines
from lidc_cad.nodules.labels import distributions, spreads
from lidc_cad.nodules.outlines import Nodule, Outline
from lidc_cad.nodules.verdicts import verdicts

_Row = dict[str, object]
_VERDICTS = ["nodule_id", "reader", "verdict", "annotation_id", "distance_mm"]
OVERLAPS = ["nodule_id", "first", "second", "dice", "jaccard"]


class NoduleTables(NamedTuple):
    annotations: pd.DataFrame
    nodules: pd.DataFrame
    verdicts: pd.DataFrame
    overlaps: pd.DataFrame


def nodule_tables(
    reading: Reading, scans: pd.DataFrame, scale: Scale, slice_positions: Mapping[str, np.ndarray]
) -> NoduleTables:
    """Group the annotations into nodules. Rows follow the order of `scans`.

    The table of nodules shows the distribution on `scale`.
    """
    outlines, marks = defaultdict(list), defaultdict(list)
    for annotation in reading.annotations:
        outlines[annotation.series_uid].append(Outline(annotation))
    for mark in reading.marks:
        marks[mark.series_uid].append(mark)

    drawn: list[_Row] = []
    found: list[_Row] = []
    judged: list[_Row] = []
    pairs: list[_Row] = []
    for scan in scans.itertuples():
        nodules = list(map(Nodule.of, group_outlines(outlines.pop(scan.series_uid, []))))
        judged += verdicts(nodules, marks[scan.series_uid], scan.readers, scan.pixel_spacing)
        ids = {"patient_id": scan.patient_id, "series_uid": scan.series_uid}
        positions = slice_positions.get(scan.series_uid)
        for nodule in nodules:
            drawn += (_annotation(outline, nodule, scan) for outline in nodule.outlines)
            found.append(nodule_row(nodule, ids, positions))
            pairs += overlap_rows(nodule)

    annotations = pd.DataFrame(drawn).round({"diameter_mm": 3, "volume_mm3": 2})
    judgements = pd.DataFrame(judged, columns=_VERDICTS)
    overlaps = pd.DataFrame(pairs, columns=OVERLAPS).astype({"dice": float, "jaccard": float})
    nodule_rows = with_readers(pd.DataFrame(found), annotations, judgements, overlaps, scale)
    return NoduleTables(annotations, nodule_rows, judgements, overlaps.round(4))


def _annotation(outline: Outline, nodule: Nodule, scan: Any) -> _Row:
    annotation = outline.annotation
    return {
        "annotation_id": annotation.id,
        "nodule_id": nodule.id,
        "patient_id": scan.patient_id,
        "series_uid": scan.series_uid,
        "reader": annotation.reader,
        "xml_nodule_id": annotation.xml_nodule_id,
        "z": outline.z,
        **annotation.ratings,
        **_box(outline),
        "votes": outline in nodule.voting,
        "largest": outline is nodule.largest,
        "diameter_mm": outline.diameter * scan.pixel_spacing,
        "volume_mm3": outline.voxels * scan.pixel_spacing**2 * scan.slice_spacing,
    }


def nodule_row(nodule: Nodule, ids: Mapping[str, str], positions: np.ndarray | None) -> _Row:
    """Describe a nodule. `ids` are its patient's and scan's, and `positions` its slices'."""
    z, row, column = nodule.centroid.round(2).tolist()
    return {
        "nodule_id": nodule.id,
        **ids,
        "n_readers": len(nodule.voting),
        "annotation_id": nodule.largest.annotation.id,
        **_box(nodule.largest),
        "centroid_x": column,
        "centroid_y": row,
        "centroid_z": z,
        "slice_number": np.nan if positions is None else np.abs(positions[::-1] - z).argmin() + 1,
    }


def _box(outline: Outline) -> _Row:
    height, width = outline.masks[outline.z].pixels.shape
    return {"width": width, "height": height}


def overlap_rows(nodule: Nodule) -> Iterator[_Row]:
    for one, other in combinations(nodule.voting, 2):
        shared, both = one.overlap(other), max(one.voxels + other.voxels, 1)
        ids = nodule.id, one.annotation.id, other.annotation.id
        yield dict(zip(OVERLAPS, (*ids, 2 * shared / both, shared / (both - shared)), strict=True))


def with_readers(
    nodules: pd.DataFrame,
    annotations: pd.DataFrame,
    judged: pd.DataFrame,
    overlaps: pd.DataFrame,
    scale: Scale | None,
) -> pd.DataFrame:
    """Add what sums up each nodule's readers."""
    voting = annotations[annotations["votes"]].groupby("nodule_id")
    counts = pd.DataFrame(
        {f"n_{verdict}": judged["verdict"] == verdict for verdict in (SMALL, NON_NODULE, UNMARKED)}
    )
    counts["n_dissenting"] = counts.any(axis=1)
    labels = (
        [distributions(annotations, scale).assign(spread=spreads(annotations, scale))]
        if scale
        else []
    )
    columns = [
        *labels,
        counts.groupby(judged["nodule_id"]).sum(),
        voting[["diameter_mm", "volume_mm3"]].mean().round(2),
        overlaps.groupby("nodule_id")["dice"].mean().round(4),
    ]
    table = nodules.set_index("nodule_id").join(columns).reset_index()
    place = list(nodules.loc[:, "centroid_x":])
    return table[[*table.columns.drop(place), *place]]
