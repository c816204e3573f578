"""What the 3D features of a region are measured on."""

from collections.abc import Mapping

import pandas as pd

from lidc_cad.features import ONE_READER
from lidc_cad.sources.records import Contour


def key_of(region: str) -> str:
    return "annotation_id" if region == ONE_READER else "nodule_id"


def outlines_of(
    annotations: pd.DataFrame, drawn: Mapping[str, list[Contour]], region: str
) -> dict[str, list[list[Contour]]]:
    """Give each annotation's contours or, for a panel's region, each nodule's by reader."""
    readers: dict[str, dict[int, list[Contour]]] = {}
    for item, reader, key in zip(
        annotations[key_of(region)],
        annotations["reader"],
        annotations["annotation_id"],
        strict=True,
    ):
        readers.setdefault(item, {}).setdefault(reader, []).extend(drawn[key])
    return {item: list(by_reader.values()) for item, by_reader in readers.items()}
