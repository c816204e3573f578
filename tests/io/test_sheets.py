from datetime import date

import pandas as pd
import pytest
import xlwt

from lidc_cad.datasets.feature_table import read_feature_table
from lidc_cad.datasets.lidc.diagnosis_sheet import read_diagnoses
from lidc_cad.datasets.lidc.patient_list import read_patient_list
from lidc_cad.datasets.lidc.scales import SCALES
from lidc_cad.errors import InputError
from lidc_cad.io.sheets import read_sheets
from tests.builders import sheet
from tests.running import SHEET

HEADER = [
    "TCIA Patient ID",
    "Diagnosis at the Patient Level\n0=Unknown\n2= malignant, primary",
    "Diagnosis Method",
    "Primary tumor site for metastatic disease",
    "Nodule 1\nDiagnosis at the Nodule Level",
    "Nodule 1\nDiagnosis Method at the Nodule Level",
    "Nodule 2\nDiagnosis at the Nodule Level",
]
ROWS = [
    HEADER,
    ["LIDC-IDRI-0001", 3, 2, "côlon, left", 0, 1, ""],
    ["LIDC-IDRI-0002", 2, 3, "lung", "", "", " "],
    ["LIDC-IDRI-0003", 1, 1, "", 1, 4, 3],
]
EXPECTED = [
    ["LIDC-IDRI-0001", 1, "nodule", 0, 1, 3],
    ["LIDC-IDRI-0002", 0, "patient", 2, 3, 2],
    ["LIDC-IDRI-0003", 2, "nodule", 1, 4, 1],
]
LAYOUTS = {
    "plain": lambda rows: rows,
    "title": lambda rows: [["Our patients"], [], *rows],
    "empty rows": lambda rows: [rows[0], [], *rows[1:], ["", ""]],
    "lower case": lambda rows: [[str(cell).lower() for cell in row] for row in rows],
    "shifted": lambda rows: [["", *row] for row in rows],
    "reversed": lambda rows: [row[::-1] for row in rows],
    "repeated": lambda rows: rows + rows,
}
FORMATS = [".xls", ".xlsx", ",utf-8", ";utf-8-sig", "\tutf-16", ";cp1252"]


def test_tcia_sheet_and_its_csv_copy_agree(shared):
    original = read_diagnoses(shared / SHEET)
    assert len(original) == 157
    pd.testing.assert_frame_equal(original, read_diagnoses(shared / "lidc/diagnosis-saved-as.csv"))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_diagnoses_however_saved(tmp_path, layout, form):
    assert (
        read_diagnoses(sheet(tmp_path, LAYOUTS[layout](ROWS), form)).to_numpy().tolist() == EXPECTED
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[1:], "no header row"),
        ([HEADER], "no patients"),
        ([*ROWS, ["LIDC-IDRI-0004", "benign"]], "row 5: 'benign' is not a diagnosis code"),
        ([*ROWS, ["LIDC-IDRI-0004", 4]], "row 5: '4' is not a diagnosis code"),
        ([*ROWS, ["LIDC-IDRI-0001", 1]], "row 5: LIDC-IDRI-0001 has another diagnosis"),
        ([*ROWS, ["", 1]], "row 5: the patient id is missing"),
    ],
)
def test_a_bad_diagnosis_sheet_is_explained(tmp_path, rows, message):
    with pytest.raises(InputError, match=rf"sheet\.csv.*{message}"):
        read_diagnoses(sheet(tmp_path, rows))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "rows",
    [
        [["LIDC-IDRI-0012"], ["LIDC-IDRI-0003"]],
        [["id", "Patient ID", "age"], [1, "LIDC-IDRI-0012", 61], [2, "LIDC-IDRI-0003", 70]],
        [["patient"], [12], ["0003"]],
        [["id", "lidc_id"], [1, 12], [2, 3]],
        [["Case number", "Subject"], [7, 12], [9, 3]],
        [["id", "age"], [12, 61], [3, 70]],
        [["ID", "Name"], [1, "LIDC-IDRI-0012"], [2, "LIDC-IDRI-0003"]],
        [["Subjects", ""], [1, "LIDC-IDRI-0012"], [2, "LIDC-IDRI-0003"]],
        [["Patients"], ["LIDC-IDRI-0012", "LIDC-IDRI-0003"]],
        [["Patients"], ["n", "patient_id"], [1, 12], [2, 3]],
    ],
)
def test_patient_lists_however_saved(tmp_path, rows, layout, form):
    path = sheet(tmp_path, LAYOUTS[layout](rows), form)
    assert read_patient_list(path) == ["LIDC-IDRI-0003", "LIDC-IDRI-0012"]


def test_untitled_columns_of_numbers_are_ambiguous(tmp_path):
    with pytest.raises(InputError, match="several columns"):
        read_patient_list(sheet(tmp_path, [[12, 61], [3, 70]]))


@pytest.mark.parametrize("titles", [["id", "chosen"], ["patient_id", "lidc_id"]])
def test_two_columns_that_could_each_be_the_patients_are_ambiguous(tmp_path, titles):
    with pytest.raises(InputError, match=f"could be '{titles[0]}' or '{titles[1]}'"):
        read_patient_list(sheet(tmp_path, [titles, [1, 68], [2, 71]]))


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("later", ["ok", '"small', 'a "small" one', '"small"'])
def test_a_quotation_mark_that_nothing_closes_loses_no_row(tmp_path, separator, later):
    notes = ["note", "ok", '"large mass', "ok", later, "ok"]
    lines = (separator.join([str(number), "x", note]) for number, note in enumerate(notes))
    (tmp_path / "a.csv").write_text("\n".join(lines))
    (rows,) = read_sheets(tmp_path / "a.csv")
    assert [cells[0] for _, cells in rows] == list("012345")
    assert rows[2] == (3, ["2", "x", '"large mass'])


def test_quotation_marks_around_whole_rows_are_ambiguous_and_around_lines_are_not(tmp_path):
    (tmp_path / "a.csv").write_text('a,b,note\n1,x,"two\nlines"\n2,y,ok\n')
    assert [cells[2] for _, cells in read_sheets(tmp_path / "a.csv")[0]] == [
        "note",
        "two\nlines",
        "ok",
    ]
    (tmp_path / "a.csv").write_text('a,b,note\n1,x,"large\n2,y,ok\n3,z,about 1"\n')
    with pytest.raises(InputError, match="join lines 2 to 4"):
        read_sheets(tmp_path / "a.csv")


def test_a_date_in_an_xls_file_is_no_number(tmp_path):
    book = xlwt.Workbook()
    book.add_sheet("a").write(0, 0, date(1950, 7, 2), xlwt.easyxf(num_format_str="DD/MM/YYYY"))
    book.save(tmp_path / "a.xls")
    assert read_sheets(tmp_path / "a.xls") == [[(1, ["1950-07-02 00:00:00"])]]


def test_a_misspelt_id_in_a_bare_list_is_kept_so_that_it_is_refused(tmp_path):
    rows = [["Cohort of 2024"], ["LIDC-IDRI-0003", "seen 2x"], ["LDIC-IDRI-0004"], ["5"], ["7 8"]]
    expected = ["7 8", "LDIC-IDRI-0004", "LIDC-IDRI-0003", "LIDC-IDRI-0005"]
    assert read_patient_list(sheet(tmp_path, rows)) == expected


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "repeated"])
def test_feature_tables_however_saved(tmp_path, layout, form):
    half = "0,5" if form.startswith(";") else 0.5
    rows = [
        ["Nodule ID", "patient_id", "Deep 1", "b"],
        ["N-a1", "P", half, -2],
        ["N-b2", "P", 3, half],
    ]
    table = read_feature_table(sheet(tmp_path, LAYOUTS[layout](rows), form), SCALES)
    assert table.index.name == "nodule_id"
    assert table.to_dict() == {"deep_1": {"N-a1": 0.5, "N-b2": 3}, "b": {"N-a1": -2, "N-b2": 0.5}}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["id", "a"], ["N-1", 1]], "no column titled annotation_id"),
        ([["nodule_id", "a"], ["N-1", "x"]], "row 2: a is 'x'"),
        ([["nodule_id", "a"], ["N-1", 0.5], ["N-2", "5,000"]], "row 3: a is '5,000'"),
        ([["nodule_id", "a", "b"], ["N-1", 1]], "row 2: b is ''"),
        ([["nodule_id", "a"], ["N-1", 1], ["N-1", 2]], "'N-1' has more than one row"),
        ([["nodule_id", "a", "Spiculation"], ["N-1", 1, 2]], "spiculation comes from the readers"),
    ],
)
def test_a_bad_feature_table_is_explained(tmp_path, rows, message):
    with pytest.raises(InputError, match=rf"sheet\.csv.*{message}"):
        read_feature_table(sheet(tmp_path, rows), SCALES)


@pytest.mark.parametrize("every", [1, 2, 40])
@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((word, "cp1252") for word in ("décès", "año", "Größe", "µg/l", "37°C")),
        *(
            (word, code)
            for word in ("≥3", "良性", "złośliwy")
            for code in ("utf-8", "utf-8-sig", "utf-16")
        ),
    ],
)
def test_text_is_read_as_it_was_written(tmp_path, word, encoding, every):
    rows = [[str(number), "x" if number % every else word] for number in range(40)]
    (read,) = read_sheets(sheet(tmp_path, rows, f",{encoding}"))
    assert [cells for _, cells in read] == rows


def test_a_workbook_named_as_text_is_refused(tmp_path):
    path = sheet(tmp_path, [["a", "b"]], ".xlsx").rename(tmp_path / "renamed.csv")
    with pytest.raises(InputError, match=r"renamed.csv .*it is not text"):
        read_sheets(path)
