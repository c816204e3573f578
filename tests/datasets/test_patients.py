"""Which rows of a tournament's table stay on one side of a split."""

import numpy as np
import pandas as pd
import pytest

from lidc_cad.errors import InputError
from lidc_cad.papers.wichard2008.protocol import split
from tests.test_tournament import read, saved


def visits(patients=60, each=3, seed=0):
    """Shuffled rows, from 1 to 2 * each - 1 a patient. The index says whose they are."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.arange(patients).repeat(rng.integers(1, 2 * each, patients)))
    values = {
        f"f{n}": (rng.normal(size=patients)[who] + rng.normal(size=len(who)) / 10).round(3)
        for n in range(3)
    }
    ill, age = rng.random(patients) < 0.5, rng.integers(40, 85, patients)
    return pd.DataFrame({**values, "age": age[who], "cancer": ill[who]}, who)


def assert_groups_are_the_patients(tmp_path, frame, **settings):
    cases, patients, _ = read(saved(tmp_path, frame), **settings)
    assert (pd.factorize(cases.patients)[0] == pd.factorize(frame.index)[0]).all()
    learnt, tested = split(cases, 0.2, seed=0, repeat=1)
    assert set(frame.index[learnt]).isdisjoint(frame.index[tested])
    return patients


@pytest.mark.parametrize("each", [2, 20])
@pytest.mark.parametrize(
    "title",
    ["case_id", "MRN", "Patient", "Hospital No", "SubjID", "ID", "Patient ID (anon)", "PatientUID"],
)
@pytest.mark.parametrize("settings", [{}, {"features": ["f0", "age"]}])
def test_rows_that_share_any_id_stay_together_beside_a_serial_number(
    tmp_path, title, each, settings
):
    frame = visits(40, each)
    frame = frame.assign(**{"Patient No": range(len(frame)), title: frame.index})
    assert len(assert_groups_are_the_patients(tmp_path, frame, **settings).columns) == 1


@pytest.mark.parametrize("spellings", [("{}", "{:04}", " {} ", "{}.0"), ("P{}", "p{:03}", " P0{}")])
def test_case_spaces_and_leading_zeros_make_no_other_patient(tmp_path, spellings):
    frame = visits()
    ids = [spellings[row % len(spellings)].format(who) for row, who in enumerate(frame.index)]
    assert_groups_are_the_patients(tmp_path, frame.assign(patient_id=ids))


def test_ids_link_rows_through_each_other(tmp_path):
    frame = visits(200, 1).iloc[:180].set_axis(np.arange(180) // 3)
    row = np.arange(180)
    frame = frame.assign(case_id=row - (row % 3 == 1), study_id=row - (row % 3 == 2))
    assert_groups_are_the_patients(tmp_path, frame)


@pytest.mark.parametrize(
    "settings", [{}, {"features": ["f0", "f1"]}, {"features": ["f0"]}, {"patient": "none"}]
)
def test_copies_of_a_row_stay_together_whatever_their_ids(tmp_path, settings):
    frame = visits(50, 1).sort_index().iloc[np.arange(150) // 3]
    frame = frame.assign(
        f0=frame["f0"] + frame["f1"] / 1000, row_id=range(150), visit=[1, 2, 3] * 50
    )
    patients = assert_groups_are_the_patients(tmp_path, frame, **settings)
    assert "repeat the same measurements" in patients.described()


@pytest.mark.parametrize("rows", [40, 200, 1500])
@pytest.mark.parametrize("seed", range(5))
def test_without_an_id_each_row_is_a_patient_and_measurements_raise_no_question(
    tmp_path, seed, rows
):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(40, 85, rows),
            "height": rng.normal(175, 8, rows).round(),
            "pressure": 5 * rng.normal(26, 4, rows).round(),
            "platelets": 1000 * rng.normal(250, 50, rows).round(),
            "volume": rng.lognormal(4, 0.5, rows).round(),
            "psa": rng.lognormal(2, 0.6, rows).round(1),
            "centre": rng.choice(list("abcdef"), rows),
            "scan date": 43000 + rng.integers(0, 300, rows),
            "cancer": rng.random(rows) < 0.4,
        }
    )
    patients = assert_groups_are_the_patients(tmp_path, frame)
    assert "each row is a patient" in patients.described()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("title", ["Kürzel", "x"])
@pytest.mark.parametrize(
    "spell",
    [
        int,
        lambda n: n + 101,
        lambda n: 100_000 + 977 * n % 10_007,
        lambda n: 37 * n**2 % 887 + 100 + 887 * (n % 2),
        "P{:03}".format,
        "{:04}".format,
    ],
)
def test_a_repeating_column_that_might_be_an_id_is_asked_about(tmp_path, title, spell, seed):
    frame = visits(seed=seed)
    frame = frame.assign(**{title: list(map(spell, frame.index)), "row_id": range(len(frame))})
    for settings in ({}, {"ignore": [title]}, {"features": ["f0"]}):
        with pytest.raises(InputError, match=f"{title.lower()} repeats.*--patient"):
            read(saved(tmp_path, frame), **settings)
    assert_groups_are_the_patients(tmp_path, frame, patient=title)
    assert len(set(read(saved(tmp_path, frame), patient="None")[0].patients)) == len(frame)


@pytest.mark.parametrize("title", ["DonorID", "UHID", "Subj", "Pseudonym", "Code"])
def test_a_title_that_might_be_an_ids_is_asked_about(tmp_path, title):
    frame = visits(100)
    with pytest.raises(InputError, match="might say who the patient is"):
        read(saved(tmp_path, frame.assign(**{title: 107 + frame.index * 8 // 5})))


def test_an_id_of_sites_is_asked_about_unless_the_patients_is_plain(tmp_path):
    frame = visits()
    frame = frame.assign(case_id=frame.index, site_id=frame.index % 4)
    with pytest.raises(InputError, match=r"site_id, which is too many for one patient.*--patient"):
        read(saved(tmp_path, frame))
    assert_groups_are_the_patients(tmp_path, frame, patient="case_id")
    assert_groups_are_the_patients(tmp_path, frame.rename(columns={"case_id": "patient_id"}))


@pytest.mark.parametrize("seed", range(5))
def test_rows_that_repeat_some_measurements_stay_together(tmp_path, seed):
    rng, who = np.random.default_rng(seed), visits(100, seed=seed).index
    frame = pd.DataFrame(rng.normal(size=(100, 6)).round(3)[who], who).add_prefix("f")
    frame = frame.mask(rng.integers(0, 12, (len(who), 1)) == np.arange(6))
    frame = frame.assign(lesion_mm=rng.uniform(3, 30, len(who)).round(1), cancer=who % 2)
    assert_groups_are_the_patients(tmp_path, frame)


def test_a_second_id_may_be_empty(tmp_path):
    frame = visits(200, 1)
    biopsies = np.where(np.random.default_rng(1).random(200) < 0.07, "", frame.index + 900)
    assert_groups_are_the_patients(tmp_path, frame.assign(id=frame.index, biopsy_id=biopsies))


@pytest.mark.parametrize("title", ["Kürzel", "case_id"])
def test_merged_cells_are_asked_about_whatever_the_title(tmp_path, title):
    frame = visits().sort_index()
    frame[title] = np.where(frame.index.duplicated(), "", "K" + frame.index.astype(str))
    with pytest.raises(InputError, match="merged cells"):
        read(saved(tmp_path, frame.assign(**{"Patient No": range(len(frame))})))


@pytest.mark.parametrize(
    ("name", "patients"),
    [("slices20", 40), ("serial_then_mrn", 100), ("zeros", 100), ("duplicates", 150)],
)
def test_the_tables_that_once_leaked(shared, name, patients):
    assert len(set(read(shared / f"cases/tables/{name}.csv")[0].patients)) == patients
