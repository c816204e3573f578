"""Input that is too large or malformed gives a clear error or a result, never anything else."""

import io
import random
import tarfile
import zipfile

import numpy as np
import openpyxl
import pytest

from lidc_cad.core.records import Contour
from lidc_cad.datasets.lidc.diagnosis_sheet import read_diagnoses
from lidc_cad.datasets.lidc.lidc_xml import read_xml
from lidc_cad.datasets.lidc.patient_list import read_patient_list
from lidc_cad.errors import InputError
from lidc_cad.io.images import read_image
from tests.builders import annotation, box, sheet, tables_of, xml

SOUND = xml(
    annotation("a", 1, box(1, 1, 3, 3)),
    annotation("b", 2, box(0, 0, 5, 5), box(1, 1, 3, 3, inclusion=False)),
)
SHEET = [
    ["TCIA Patient ID", "Diagnosis at the Patient Level", "Nodule 1 Diagnosis at the Nodule Level"],
    ["LIDC-IDRI-0001", 1, 2],
    ["LIDC-IDRI-0002", 3, ""],
]
ROUNDS = [300, pytest.param(5000, marks=pytest.mark.slow)]


def mutations(content, rounds):
    rng = random.Random(rounds)
    tokens = [b"", b"-1", b"1e9", b"nan", b"9" * 30, b"<a/>", b"\0", b'"', b"\n", b"\xff", b"4000"]
    for _ in range(rounds):
        changed = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(changed))
            if rng.random() < 0.5:
                changed[at] = rng.randrange(256)
            else:
                at = changed.find(b">", at) + 1 or at  # where XML holds a value
                changed[at : at + rng.randint(0, 2)] = rng.choice(tokens)
        yield changed[: rng.randrange(len(changed))] if rng.random() < 0.1 else changed


def count_results(path, read, rounds):
    results = 0
    for content in mutations(path.read_bytes(), rounds):
        path.write_bytes(content)
        try:
            read(path)
            results += 1
        except InputError as error:
            assert path.name in str(error)
    return results


@pytest.mark.parametrize("rounds", ROUNDS)
@pytest.mark.parametrize("name", ["scan.xml", "scans.zip", "scans.tar.gz"])
def test_fuzzed_xml(tmp_path, name, rounds):
    def read(path):
        drawn = read_xml(path).annotations
        if drawn:
            tables_of(*drawn)

    assert 0 < count_results(archive(tmp_path / name, {"scan.xml": SOUND}), read, rounds) < rounds


@pytest.mark.parametrize("rounds", ROUNDS)
@pytest.mark.parametrize("read", [read_diagnoses, read_patient_list])
@pytest.mark.parametrize("form", [".xls", ".xlsx", ",utf-8"])
def test_fuzzed_sheets(tmp_path, form, read, rounds):
    assert 0 < count_results(sheet(tmp_path, SHEET, form), read, rounds) < rounds


def archive(path, members):
    if path.suffix == ".xml":
        path.write_text(*members.values())
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
            for name, text in members.items():
                zipped.writestr(name, text)
    else:
        with tarfile.open(path, "w:gz", compresslevel=1) as tar:
            for name, text in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("depth", [1, 12])
def test_entities_are_refused(tmp_path, depth):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, depth + 1))
    doctype = f'<!DOCTYPE LidcReadMessage [<!ENTITY e0 "x">{entities}]>\n<LidcReadMessage '
    (tmp_path / "a.xml").write_text(
        SOUND.replace("<LidcReadMessage ", doctype).replace(">a<", f">&e{depth};<")
    )
    with pytest.raises(InputError, match=r"a\.xml.*entit"):
        read_xml(tmp_path)


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
@pytest.mark.parametrize("member", ["../up.xml", "/root.xml", "a\\..\\..\\up.xml", "C:/drive.xml"])
def test_members_that_escape_are_refused(tmp_path, name, member):
    with pytest.raises(InputError, match="points outside"):
        read_xml(archive(tmp_path / name, {member: SOUND}))


def test_links_in_a_tar_are_refused(tmp_path):
    link = tarfile.TarInfo("scan.xml")
    link.type, link.linkname = tarfile.SYMTYPE, "../elsewhere.xml"
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.addfile(link)
    with pytest.raises(InputError, match="link or device"):
        read_xml(tmp_path / "a.tar")


@pytest.mark.parametrize("name", ["a.xml", "a.zip", "a.tar.gz"])
def test_an_oversized_xml_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="limit of 32 MB"):
        read_xml(archive(tmp_path / name, {"a.xml": " " * 33 * 2**20}))


def test_an_oversized_archive_is_refused_by_what_it_declares(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        zipped.writestr("first.xml", "not even XML")
        zipped.writestr("huge.bin", "")
        zipped.getinfo("huge.bin").file_size = 2**31
    with pytest.raises(InputError, match="limit of 1 GB"):
        read_xml(tmp_path / "a.zip")


@pytest.mark.parametrize(
    "drawn",
    [
        [annotation(f"n{number}", 1, box(0, 0, 2, 2)) for number in range(1001)],
        [annotation("a", 1, *[Contour(0, "", True, np.array([[0, 0], [4000, 4000]]))] * 2)],
    ],
    ids=["many", "wide"],
)
def test_outlines_that_would_take_too_much_work_are_refused(tmp_path, drawn):
    with pytest.raises(InputError, match="past the limit"):
        read_xml(archive(tmp_path / "a.xml", {"": xml(*drawn)}))


def test_an_oversized_volume_is_refused_by_its_header(tmp_path):
    header = (
        "NDims = 3\nDimSize = 4000 4000 4000\nElementType = MET_SHORT\nElementDataFile = a.raw\n"
    )
    (tmp_path / "a.mhd").write_text(header)
    with pytest.raises(InputError, match="past the limit"):
        read_image(tmp_path / "a.mhd")


def test_oversized_sheets_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text("LIDC-IDRI-0001\n" * 600_000)
    with pytest.raises(InputError, match="limit of 8 MB"):
        read_patient_list(tmp_path / "a.csv")
    with pytest.raises(InputError, match="limit of 64 MB"):
        read_patient_list(
            archive(tmp_path / "a.zip", {"a": " " * 65 * 2**20}).rename(tmp_path / "a.xlsx")
        )
    book = openpyxl.Workbook()
    for row in range(1, 200):
        book.active.cell(row, 16384, 1)
    book.save(tmp_path / "wide.xlsx")
    with pytest.raises(InputError, match="limit of 2,000,000 cells"):
        read_patient_list(tmp_path / "wide.xlsx")
