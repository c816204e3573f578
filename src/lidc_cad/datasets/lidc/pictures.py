"""The CT behind every outline of a scan's nodules, for the report's viewer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from lidc_cad.core.records import DICOM, Contour, Slice
from lidc_cad.datasets.lidc.images import ScanReader, find_slice
from lidc_cad.errors import InputError
from lidc_cad.io.dicom_pixels import read_parts
from lidc_cad.nodules.frames import Frame
from lidc_cad.nodules.stacks import framed, stack_picture


def nodule_pictures(
    nodules: Mapping[str, Sequence[Contour]], series: Sequence[Slice], reader: ScanReader
) -> dict[str, str]:
    """Return a picture of each nodule's slices, by its id. A slice that is absent stays blank."""
    frames = {key: Frame.for_viewer(contours) for key, contours in nodules.items()}
    wanted: dict[float, dict[str, str]] = defaultdict(dict)  # each nodule's UID for a slice
    for key, contours in nodules.items():
        for contour in contours:
            wanted[contour.z][key] = contour.slice_uid
    slices: dict[str, list[np.ndarray]] = {key: [] for key in nodules}
    for z, uids in sorted(wanted.items()):
        own = [frames[key] for key in uids]
        try:
            parts = _framed_parts(series, max(uids.values()), z, own, reader)
        except InputError:
            parts = [framed(None, frame) for frame in own]
        for key, part in zip(uids, parts, strict=True):
            slices[key].append(part)
    return {key: stack_picture(each) for key, each in slices.items()}


def _framed_parts(
    series: Sequence[Slice], slice_uid: str, z: float, frames: list[Frame], reader: ScanReader
) -> list[np.ndarray]:
    def cut(whole: np.ndarray) -> list[np.ndarray]:
        return [framed(whole, frame) for frame in frames]

    if series[0].kind != DICOM:
        return cut(reader.read(series, slice_uid, z).hu)
    return read_parts(find_slice(series, slice_uid, z)[0].path, cut)
