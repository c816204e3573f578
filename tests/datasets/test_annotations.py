import pytest

from lidc_cad.core.records import Annotation, Reading
from lidc_cad.datasets.lidc.annotations import read_annotations
from lidc_cad.errors import InputError
from tests.builders import annotation, box

LINE = box(0, 0, 5, 5)


@pytest.mark.parametrize(
    ("drawn", "message"),
    [
        ([annotation("1", 1, LINE), annotation("1", 2, LINE)], "shares its id"),
        ([Annotation("1.2.3", "1", 1, {"malignancy": 3}, (LINE,))], "needs the ratings"),
        ([annotation("1", 0, LINE)], "has a reader that its scan lacks"),
        ([annotation("1", 1)], "has no contour"),
    ],
)
def test_what_any_format_returns_is_checked(monkeypatch, drawn, message):
    reading = Reading({"1.2.3": 4}, drawn, [], [], "")
    monkeypatch.setattr("lidc_cad.datasets.lidc.lidc_xml.read_xml", lambda path: reading)
    with pytest.raises(InputError, match=rf"mine\.xml: outline '1' of 1\.2\.3 {message}"):
        read_annotations("mine.xml")
