"""The CT behind every outline of a scan's nodules, for the report's viewer."""

from collections.abc import Mapping, Sequence

import numpy as np

from lidc_cad.core.records import Contour, Slice
from lidc_cad.datasets.lidc.images import ScanReader
from lidc_cad.errors import InputError
from lidc_cad.nodules.frames import Frame
from lidc_cad.nodules.stacks import framed, stack_picture


def nodule_pictures(
    nodules: Mapping[str, Sequence[Contour]], series: Sequence[Slice], reader: ScanReader
) -> dict[str, str]:
    """Return a picture of each nodule's slices, by its id. A slice that is absent stays blank."""
    frames = {key: Frame.for_viewer(contours) for key, contours in nodules.items()}
    wanted = {(line.z, key): line.slice_uid for key, lines in nodules.items() for line in lines}
    slices: dict[str, list[np.ndarray]] = {key: [] for key in nodules}
    for (z, key), slice_uid in sorted(wanted.items()):  # so that each slice is decoded once
        try:
            hu = reader.read(series, slice_uid, z).hu
        except InputError:
            hu = None
        slices[key].append(framed(hu, frames[key]))
    return {key: stack_picture(each) for key, each in slices.items()}
