"""What each reader of a scan made of each nodule that any of them outlined."""

from collections.abc import Iterator, Sequence

import numpy as np

from lidc_cad.core.records import OUTLINED, UNMARKED, Mark
from lidc_cad.nodules.outlines import Nodule

REACH_MM = 5  # from a nodule's centroid to a mark outside all its outlines


def verdicts(
    nodules: Sequence[Nodule], marks: Sequence[Mark], readers: int, pixel_spacing: float
) -> Iterator[dict[str, object]]:
    """Yield a row for each nodule and reader of one scan. A mark serves one nodule, the nearest."""
    found: dict[tuple[str, int], dict[str, object]] = {
        (nodule.id, outline.reader): {"verdict": OUTLINED, "annotation_id": outline.annotation.id}
        for nodule in nodules
        for outline in nodule.voting
    }
    used = set()
    for distance, mark, nodule_id in sorted(_candidates(nodules, marks, pixel_spacing)):
        if mark not in used and (nodule_id, mark.reader) not in found:
            found[nodule_id, mark.reader] = {"verdict": mark.verdict, "distance_mm": distance}
            used.add(mark)
    for nodule in nodules:
        for reader in range(1, readers + 1):
            verdict = found.get((nodule.id, reader), {"verdict": UNMARKED})
            yield {"nodule_id": nodule.id, "reader": reader, **verdict}


def _candidates(
    nodules: Sequence[Nodule], marks: Sequence[Mark], pixel_spacing: float
) -> Iterator[tuple[float, Mark, str]]:
    points = np.reshape([(mark.z, mark.row, mark.column) for mark in marks], (-1, 3))
    scale = np.nan_to_num([1, pixel_spacing, pixel_spacing], nan=1)
    for nodule in nodules:
        offsets = points - nodule.centroid
        distances = np.linalg.norm(offsets * scale, axis=1)
        widest = max(outline.diameter for outline in nodule.outlines)
        above_or_below = np.hypot(*offsets.T[1:]) <= 2 * widest  # spares most marks the next test
        for at in np.flatnonzero((distances <= REACH_MM) | above_or_below).tolist():
            if distances[at] <= REACH_MM or any(o.holds(marks[at]) for o in nodule.outlines):
                yield round(float(distances[at]), 2), marks[at], nodule.id
