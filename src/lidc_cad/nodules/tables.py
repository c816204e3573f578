"""The tables of annotations and nodules."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from lidc_cad.nodules.grouping import group_outlines
from lidc_cad.nodules.labels import distributions
from lidc_cad.nodules.outlines import Outline, largest_first
from lidc_cad.sources.records import Annotation


def annotation_table(
    annotations: Iterable[Annotation], patients: Mapping[str, str]
) -> pd.DataFrame:
    """Group annotations into nodules, and give a row for each. `patients` is keyed by series."""
    by_scan = defaultdict(list)
    for annotation in annotations:
        by_scan[annotation.series_uid].append(annotation)
    return pd.DataFrame(
        row
        for series_uid in sorted(by_scan, key=lambda uid: (patients[uid], uid))
        for nodule in group_outlines(map(Outline, by_scan[series_uid]))
        for row in _rows(nodule, patients[series_uid])
    )


def nodule_table(annotations: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each nodule, with its largest outline and its malignancy distribution."""
    largest = annotations[annotations["largest"]]
    readers = annotations.groupby("nodule_id")["reader"].nunique()
    return (
        largest[["nodule_id", "patient_id", "series_uid"]]
        .assign(n_readers=largest["nodule_id"].map(readers))
        .join(largest[["annotation_id", "width", "height"]])
        .join(distributions(annotations, "malignancy"), on="nodule_id")
        .reset_index(drop=True)
    )


def _rows(nodule: list[Outline], patient_id: str) -> Iterable[dict[str, object]]:
    by_size = sorted(nodule, key=largest_first)
    largest_piece = {outline.reader: outline for outline in reversed(by_size)}
    for outline in nodule:
        annotation = outline.annotation
        height, width = outline.masks[outline.z].pixels.shape
        yield {
            "annotation_id": annotation.id,
            "nodule_id": "N" + nodule[0].annotation.id[1:],
            "patient_id": patient_id,
            "series_uid": annotation.series_uid,
            "reader": annotation.reader,
            "xml_nodule_id": annotation.xml_nodule_id,
            "z": outline.z,
            **annotation.ratings,
            "width": width,
            "height": height,
            "votes": outline is largest_piece[outline.reader],
            "largest": outline is by_size[0],
        }
