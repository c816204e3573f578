"""Many small square pictures in one file."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from lidc_cad.io.atomic import replacing


def write_pictures(pictures: Mapping[str, np.ndarray], path: Path) -> None:
    pixels = np.concatenate(
        [np.empty(0, np.float32), *(each.ravel() for each in pictures.values())]
    )
    with replacing(path) as partial:
        np.savez(
            partial, ids=list(pictures), sides=list(map(len, pictures.values())), pixels=pixels
        )


def read_pictures(paths: Iterable[Path]) -> dict[str, np.ndarray]:
    pictures = {}
    for path in paths:
        with np.load(path) as stored:
            pixels, start = stored["pixels"], 0
            for key, side in zip(stored["ids"].tolist(), stored["sides"].tolist(), strict=True):
                pictures[key] = pixels[start : (start := start + side**2)].reshape(side, side)
    return pictures
