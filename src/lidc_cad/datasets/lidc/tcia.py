"""LIDC's XML and diagnosis sheet, from The Cancer Imaging Archive."""

from collections.abc import Callable
from pathlib import Path

from lidc_cad.io.atomic import replacing
from lidc_cad.io.http import fetch


def download(base_url: str, path: Path, read: Callable[[Path], object]) -> None:
    """Fetch the file with `path`'s name, and keep it only if `read` accepts it.

    No checksum is pinned, as TCIA's copies of a file differ in their bytes.
    """
    with replacing(path) as partial:

        def check(content: bytes) -> None:
            partial.write_bytes(content)
            read(partial)

        fetch(f"{base_url.rstrip('/')}/{path.name}", check)
