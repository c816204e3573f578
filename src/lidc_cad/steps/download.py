"""Download LIDC's XML or diagnosis sheet, unless the cache has a sound copy."""

from itertools import count
from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.lidc import tcia
from lidc_cad.datasets.lidc.cache_state import write_cache_state
from lidc_cad.datasets.lidc.diagnosis_sheet import read_diagnoses
from lidc_cad.datasets.lidc.lidc_xml import read_xml
from lidc_cad.errors import InputError
from lidc_cad.runtime.messages import log

_FILES = {".zip": (read_xml, "9 MB"), ".xls": (read_diagnoses, "45 kB")}


def run(base_url: str, destination: str, version: str, outputs: Outputs) -> str:
    path = Path(destination)
    read, size = _FILES[path.suffix]
    if path.exists():
        try:
            read(path)
        except InputError as error:
            # It may be a copy that the user put there, so it is kept.
            names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
            aside = path.rename(next(name for name in names if not name.exists()))
            log.warning("WARNING: %s It is moved to %s, and fetched again.", error, aside)
    if not path.exists():
        log.info("downloading %s, about %s", path, size)
        tcia.download(base_url, path, read)
    write_cache_state([destination], version, *outputs.values())
    return f"{path} is in place"
