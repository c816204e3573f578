"""What has been measured, a file for each row, so that only new rows are measured."""

import base64
import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from lidc_cad.io.atomic import read_json, write_json


class Cache:
    """A folder of JSON files, each named for all that its content depends on."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @staticmethod
    def key(*inputs: object) -> str:
        return hashlib.sha256(repr(inputs).encode(errors="backslashreplace")).hexdigest()[:32]

    def get(self, key: str) -> Any:
        """Return what was stored, or None."""
        try:
            return read_json(self.folder / f"{key}.json")
        except (FileNotFoundError, ValueError):  # a power cut can leave an empty file
            return None

    def put(self, key: str, content: Any) -> None:
        write_json(content, self.folder / f"{key}.json", indent=None)

    def keep_only(self, keys: Collection[str]) -> None:
        for path in self.folder.glob("*.json"):
            if path.stem not in keys:
                path.unlink(missing_ok=True)


def packed(top: int, left: int, pixels: np.ndarray) -> list:
    """Write a slice's mask for JSON, at a bit a pixel."""
    return [top, left, *pixels.shape, base64.b64encode(np.packbits(pixels).data).decode()]


def unpacked(top: int, left: int, rows: int, columns: int, bits: str) -> tuple:
    pixels = np.unpackbits(np.frombuffer(base64.b64decode(bits), np.uint8), count=rows * columns)
    return top, left, pixels.reshape(rows, columns).view(bool)
