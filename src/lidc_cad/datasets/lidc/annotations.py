"""Reading annotations from whatever the setting names. Adding a format is a line here."""

from collections import Counter
from importlib import import_module
from pathlib import Path

from lidc_cad.core.records import Reading
from lidc_cad.datasets.lidc.pylidc_db import read_pylidc
from lidc_cad.datasets.lidc.scales import SCALES
from lidc_cad.errors import InputError

# By a file's ending: a module beside this one, and its function from a path to a `Reading`.
FORMATS = {
    ".xml": "lidc_xml.read_xml",
}


def read_annotations(source: str) -> Reading:
    """Read pylidc's annotations, or those in a file or folder.

    Anything without a known ending, such as a folder or an archive, holds LIDC's XML.
    """
    if source == "pylidc":
        return read_pylidc()
    module, function = FORMATS.get(Path(source).suffix.lower(), FORMATS[".xml"]).split(".")
    reading: Reading = getattr(import_module(f"{__package__}.{module}"), function)(Path(source))
    _check(reading, source)
    return reading


def _check(reading: Reading, source: str) -> None:
    """Refuse annotations that the later steps could not work with."""
    counts = Counter(annotation.id for annotation in reading.annotations)
    for each in reading.annotations:
        faults = {
            "shares its id with another in its scan": counts[each.id] > 1,
            f"needs the ratings {', '.join(SCALES)}": each.ratings.keys() != SCALES.keys(),
            "has a reader that its scan lacks": not 1
            <= each.reader
            <= reading.readers.get(each.series_uid, 0),
            "has no contour": not any(contour.inclusion for contour in each.contours),
        }
        for fault in filter(faults.__getitem__, faults):
            raise InputError(
                f"{source}: outline {each.xml_nodule_id!r} of {each.series_uid} {fault}."
            )
