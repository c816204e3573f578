"""Download LIDC's XML or diagnosis sheet, unless it is in the cache."""

from pathlib import Path

from lidc_cad.sources import tcia
from lidc_cad.sources.diagnosis_sheet import read_diagnoses
from lidc_cad.sources.lidc_xml import read_xml
from lidc_cad.sources.receipts import write_receipt
from lidc_cad.stages.runner import log

_FILES = {".zip": (read_xml, "9 MB"), ".xls": (read_diagnoses, "45 kB")}


def run(*, base_url: str, destination: str, version: str, receipt: Path) -> None:
    path = Path(destination)
    if not path.exists():
        read, size = _FILES[path.suffix]
        log.info("downloading %s, about %s", path, size)
        tcia.download(base_url, path, read)
    write_receipt([destination], version, receipt)
