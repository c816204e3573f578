"""A nodule's slices as one small picture, for the report's viewer.

The slices lie below each other in a grey PNG. Grey 0 is a pixel without a value.
"""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from lidc_cad.io.data_url import data_url
from lidc_cad.nodules.frames import Frame
from lidc_cad.nodules.window import window

# The HU of greys 1 to 255: in steps of 10 in lung, 5 in soft tissue and 50 in bone.
CT_VALUES = np.concatenate(
    [np.arange(-1100, -200, 10), np.arange(-200, 400, 5), np.arange(400, 2650, 50)]
)
_LONGEST_SIDE = 320  # pixels; a larger frame is thinned
_GREY_OF_HU = np.rint(np.interp(np.arange(-1100, 2601), CT_VALUES, range(1, 256))).astype(np.uint8)


def framed(whole: np.ndarray | None, frame: Frame) -> np.ndarray:
    """Cut a frame out of a slice. Where there is no slice, or it ends, the result is NaN."""
    step, whole = -(-frame.side // _LONGEST_SIDE), np.empty((0, 0)) if whole is None else whole
    return window(whole, (frame.top, frame.left), (frame.side,) * 2, np.nan)[::step, ::step]


def stack_picture(slices: Sequence[np.ndarray], is_ct: bool = True) -> str:
    """Return `framed` slices as a data URL. Other modalities than CT span their own range."""
    values = np.vstack(slices)
    is_known = np.isfinite(values)
    known, greys = values[is_known], np.zeros(values.shape, np.uint8)
    if is_ct:
        greys[is_known] = _GREY_OF_HU.take((known + 1100.5).astype(int), mode="clip")
    elif len(known):
        greys[is_known] = np.interp(known, np.percentile(known, [0.1, 99.9]), (1, 255)).round()
    Image.fromarray(greys).save(content := io.BytesIO(), "png", compress_level=1)
    return data_url("image/png", content.getvalue())
