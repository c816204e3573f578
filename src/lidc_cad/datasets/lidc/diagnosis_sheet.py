"""TCIA's diagnosis sheet."""

import re
from pathlib import Path

import pandas as pd

from lidc_cad.datasets.lidc.patient_list import patient_id
from lidc_cad.errors import InputError
from lidc_cad.io.sheets import Rows, read_sheets

_HIGHEST = {"code": 3, "method": 4}
_BLANK = ("", "NA", "N/A", "NAN")
_PATIENT = 0  # the patient's columns are kept as those of nodule 0

_Columns = dict[tuple[str, int], int]


def read_diagnoses(path: Path) -> pd.DataFrame:
    """Read each patient's `patient_id, listed_nodules, level, code, method, patient_code`.

    The code and method are those of the first nodule listed or, if none is, the patient's.
    """
    for rows in read_sheets(Path(path)):
        for position, (_, cells) in enumerate(rows):
            columns = _columns(cells)
            if {("id", _PATIENT), ("code", _PATIENT), ("code", 1)} <= columns.keys():
                body = [row for row in rows[position + 1 :] if _columns(row[1]) != columns]
                return _patients(path, body, columns)
    raise InputError(
        f"{path} has no header row with 'TCIA Patient ID', 'Diagnosis at the Patient Level' and "
        "'Nodule 1 Diagnosis at the Nodule Level'. Check the `diagnosis` setting."
    )


def _columns(header: list[str]) -> _Columns:
    """Find each column by how its title starts; TCIA's titles go on to explain the codes."""
    columns: _Columns = {}
    for index, title in enumerate(header):
        squeezed = re.sub(r"[\W_]", "", title.lower())
        if re.fullmatch(r"(tcia)?patient(id)?", squeezed):
            columns.setdefault(("id", _PATIENT), index)
        elif match := re.match(r"(?:nodule([0-9]))?diagnosis(method|at)", squeezed):
            kind = "method" if match[2] == "method" else "code"
            columns.setdefault((kind, int(match[1] or _PATIENT)), index)
    return columns


def _patients(path: Path, rows: Rows, columns: _Columns) -> pd.DataFrame:
    patients: dict[str, tuple] = {}
    for number, cells in rows:
        place = f"{path}, row {number}"
        texts = {key: cells[index] for key, index in columns.items() if index < len(cells)}
        patient = patient_id(texts.pop(("id", _PATIENT), ""))
        codes = {
            key: _code(text, key[0], place)
            for key, text in texts.items()
            if text.upper() not in _BLANK
        }
        if not codes and not patient.startswith("LIDC-IDRI-"):
            continue  # a note below the table
        if not patient:
            raise InputError(f"{place}: the patient id is missing.")
        listed = sorted(nodule for kind, nodule in codes if kind == "code" and nodule != _PATIENT)
        source = listed[0] if listed else _PATIENT
        level = "nodule" if listed else "patient"
        row: tuple = (
            patient,
            len(listed),
            level,
            *(codes.get((kind, source)) for kind in _HIGHEST),
        )
        row += (codes.get(("code", _PATIENT)),)
        if patients.setdefault(patient, row) != row:
            raise InputError(f"{place}: {patient} has another diagnosis in an earlier row.")
    if not patients:
        raise InputError(f"{path} has a header but no patients.")
    names = ["patient_id", "listed_nodules", "level", *_HIGHEST, "patient_code"]
    table = pd.DataFrame(sorted(patients.values()), columns=names)
    return table.astype(dict.fromkeys(names[3:], "Int64"))


def _code(text: str, kind: str, place: str) -> int:
    match = re.fullmatch(r"0*([0-9])(?:[.,]0*)?", text)
    if not match or int(match[1]) > _HIGHEST[kind]:
        raise InputError(
            f"{place}: {text!r} is not a diagnosis {kind}. Use 0 to {_HIGHEST[kind]}, or no value."
        )
    return int(match[1])
