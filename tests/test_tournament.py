"""The tournament on users' tables, by command and by config, and on LIDC."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.datasets import load_breast_cancer

from lidc_cad.cli import main
from lidc_cad.errors import InputError
from lidc_cad.papers.wichard2008.table_cases import read_cases
from lidc_cad.settings.tournament import TableTournament
from tests.builders import sheet
from tests.io.test_sheets import FORMATS, LAYOUTS
from tests.running import ROOT, differences, snakemake, tables


def clinic(n=90):
    rng = np.random.default_rng(0)
    ill = rng.random(n) < 0.4
    return pd.DataFrame(
        {
            "Patient ID": np.arange(n) // 2 + 100,
            "PSA": pd.Series((5 + 2 * ill + rng.normal(size=n)).round(2)).mask(np.arange(n) == 3),
            "Exam": rng.choice(["soft", "hard", "=x"], n),
            "Cancer": np.where(ill, "Yes", "no"),
        }
    )


def read(path, **settings):
    return read_cases(TableTournament(**{"table": str(path), "target": "cancer", **settings}))


def saved(tmp_path, frame):
    frame.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "repeated"])
def test_tables_however_saved(tmp_path, layout, form):
    frame = clinic().replace("=x", "x")
    rows = [list(frame), *frame.astype(object).fillna("N/A").to_numpy().tolist()]
    if form.startswith(";"):
        rows = [[str(cell).replace(".", ",") for cell in row] for row in rows]
    cases, patients, left_out = read(sheet(tmp_path, LAYOUTS[layout](rows), form))
    assert (patients.columns, cases.classes, left_out) == (["patient_id"], ("no", "yes"), [])
    np.testing.assert_array_equal(cases.values["psa"], frame["PSA"])
    assert cases.values["exam"].tolist() == frame["Exam"].tolist()
    assert cases.positive.tolist() == (frame["Cancer"] == "Yes").tolist()


def test_ids_and_giveaways_are_left_out_and_listed(tmp_path, caplog):
    frame = clinic(200)
    ill, rng = frame["Cancer"] == "Yes", np.random.default_rng(1)
    traps = {
        "study_id": rng.random(200),
        "lfd": rng.permutation(200) + 7,
        "surname": [f"n{i}" for i in range(200)],
        "grade": ill * rng.integers(1, 5, 200),
        "odd_codes": np.where(ill, 2, rng.choice([1, 3], 200)),
        "therapy": np.where(ill, "surgery", "none"),
        "tumour_mm": pd.Series(rng.random(200)).where(ill),
        "gleason": np.where(ill & (rng.random(200) < 0.8), rng.integers(6, 10, 200), 0),
        "stage": pd.Series(rng.choice(["a", "b"], 200)).where(ill & (rng.random(200) < 0.8)),
        "constant": 1,
    }
    path = saved(tmp_path, frame.assign(**traps))
    cases, _, left_out = read(path)
    assert list(cases.values) == ["psa", "exam"]
    assert {item for item, _ in left_out} == {f"column {name}" for name in traps}
    assert list(read(path, features=["grade"])[0].values) == ["grade"]
    assert "grade is used as you asked, but alone it gives the outcome away" in caplog.text


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        *((range(45, 85), [code]) for code in (-999, -99, -9, -1, 999, 999.9, 9999999)),
        *((range(45, 85), codes) for codes in ([-999, 999], [-999, -99], [998, 999], [999, 9999])),
        (range(4), [88, 99]),
        (range(2), [9]),
        (range(5), [9] * 3),
        (range(1, 6), [-1]),
        (range(60), [-9] * 3),
        (range(0, 225, 5), [999] * 3),
    ],
)
def test_a_code_for_missing_is_asked_about_and_then_gives_what_an_empty_cell_does(
    tmp_path, real, codes
):
    values = np.resize(list(real), 90 - len(codes)).tolist()
    path = saved(tmp_path, clinic().assign(PSA=values + codes))
    with pytest.raises(InputError, match=rf"psa holds .*{codes[0]}.*--missing"):
        read(path, features=["psa"])
    cases, _, left_out = read(path, features=["psa"], missing=codes)
    np.testing.assert_array_equal(cases.values["psa"], values + [np.nan] * len(codes))
    assert {item for item, _ in left_out} == {f"column psa's value {code}" for code in codes}
    assert read(path, features=["psa"], missing=[])[0].values["psa"].tolist() == values + codes
    assert read(path, features=["psa"], missing=values[1])[0].values["psa"].isna()[:3].tolist() == [
        value == values[1] for value in values[:3]
    ]


@pytest.mark.parametrize(
    "values",
    [
        *(range(60, 100), range(96, 100), range(-9, 30), range(-1, 30), range(-999, 0, 37)),
        *([-1, 1], [0, 99], [6, 7, 9], [*range(45)] * 2 + [99], [-9, *range(100)]),
    ],
)
def test_nines_that_belong_with_the_rest_stay(tmp_path, values):
    frame = clinic(91).assign(PSA=np.resize(list(values), 91))
    cases = read(saved(tmp_path, frame), features=["psa"])[0]
    assert cases.values["psa"].tolist() == frame["PSA"].tolist()


@pytest.mark.parametrize(
    ("no", "yes"), [("-", "+"), ("healthy", "PCa"), ("nein", "ja"), ("0.0", "1.0")]
)
def test_the_positive_class_is_told_by_its_name_and_units_are_dropped(tmp_path, no, yes):
    frame = clinic().fillna(4)
    is_ill = frame["Cancer"] == "no"  # the more common
    changed = frame.assign(
        Cancer=np.where(is_ill, yes, no), PSA=frame["PSA"].astype(str) + " ng/mL"
    )
    cases = read(saved(tmp_path, changed))[0]
    assert cases.positive.tolist() == is_ill.tolist()
    assert cases.values["psa"].tolist() == frame["PSA"].tolist()


@pytest.mark.parametrize(
    "classes",
    [
        ("granuloma", "non-small cell"),
        ("no-reflow", "other"),
        ("1", "2"),
        ("1", "3"),
        ("benign", "no lesion"),
        ("b", "m"),
    ],
)
def test_any_other_positive_class_is_asked_for(tmp_path, classes):
    path = saved(tmp_path, clinic().assign(Cancer=np.resize(classes, 90)))
    with pytest.raises(InputError, match="--positive"):
        read(path)
    assert read(path, positive=classes[0])[0].classes == classes[::-1]


@pytest.mark.parametrize("form", [",utf-8", ".xls", ".xlsx"])
@pytest.mark.parametrize(
    ("title", "spell"),
    [
        ("MRI date", lambda day: 43000 + day),
        ("seen", lambda day: 43000.25 + day),
        ("DOB", lambda day: 12000 + 20 * day),
        ("seen", lambda day: 20190101 + day % 28),
        ("seen", lambda day: f"0{1 + day % 9}/11/2019"),
        ("seen", lambda day: f"{1 + day % 9} Nov 2019"),
    ],
)
def test_dates_are_no_features_however_saved(tmp_path, title, spell, form):
    frame = clinic().fillna(4).assign(**{title: [spell(day * 7 % 40) for day in range(90)]})
    rows = [list(frame), *frame.replace("=x", "x").to_numpy().tolist()]
    cases, _, left_out = read(sheet(tmp_path, rows, form))
    assert (list(cases.values), [reason for _, reason in left_out]) == (
        ["psa", "exam"],
        ["it holds dates"],
    )


def test_titles_that_differ_in_a_symbol_are_different_columns(tmp_path):
    path = saved(tmp_path, clinic().assign(fPSA=np.arange(90) / 7, **{"%fPSA": np.arange(90) / 3}))
    assert list(read(path)[0].values) == ["psa", "exam", "fpsa", "percent_fpsa"]
    for name, second in (("%fPSA", 1 / 3), ("fPSA", 1 / 7)):
        assert read(path, features=[name])[0].values.iloc[1].item() == pytest.approx(second)


def test_only_the_features_count_towards_the_limit_on_columns(tmp_path):
    genes = pd.DataFrame(np.random.default_rng(0).random((90, 2000)).round(4)).add_prefix("g")
    path = saved(tmp_path, clinic().join(genes))
    assert list(read(path, features=["g1", "g7", "psa"])[0].values) == ["g1", "g7", "psa"]
    with pytest.raises(InputError, match="name the features"):
        read(path)


def test_the_codes_of_all_columns_are_asked_about_at_once(tmp_path):
    frame = clinic().assign(age=[999, *np.resize(range(45, 85), 89)]).fillna(-99)
    with pytest.raises(InputError, match=r"psa holds -99; age holds 999.*--missing -99 999"):
        read(saved(tmp_path, frame))


def test_a_typeset_minus_sign_is_a_minus(tmp_path):
    frame = clinic().fillna(4)
    typeset = frame.assign(PSA="\N{MINUS SIGN}" + frame["PSA"].astype(str))
    assert read(saved(tmp_path, typeset))[0].values["psa"].tolist() == (-frame["PSA"]).tolist()


def test_strong_features_are_no_giveaways(tmp_path):
    frame = load_breast_cancer(as_frame=True).frame
    assert read(saved(tmp_path, frame), target="target")[0].values.shape == (569, 30)


def test_the_prostate_table_keeps_only_what_is_known_before_biopsy(shared):
    cases, patients, _ = read(shared / "prostate/picai_marksheet.csv", target="case_csPCa")
    assert list(cases.values) == ["patient_age", "psa", "psad", "prostate_volume", "center"]
    assert (len(set(patients.names)), cases.positive.sum()) == (1476, 425)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"Cancer": "yes"}, [], "must have two classes, but has only one class: 'yes'"),
        ({"Cancer": list("abc") * 30}, [], "must have two classes, but has 3 classes"),
        ({"Cancer": ["yes"] * 4 + ["no"] * 86}, [], "at least 10 patients in each class"),
        ({"PSA": ["<0.1", *np.arange(89) / 7]}, [], "row 2: psa is '<0.1'"),
        ({"PSA": ["unknown, see chart", *range(89)]}, [], "row 2: psa is 'unknown, see chart'"),
        ({"PSA": ["see chart", *[6, 7, 8, 9] * 22, 7]}, [], "row 2: psa is 'see chart'"),
        ({"PSA": [f"1,{i:03}" for i in range(90)]}, [], "decimals or thousands"),
        ({"PSA": ["1.446", *range(800, 889)]}, [], "decimals or thousands"),
        ({"Patient ID": [i if i % 3 == 0 else None for i in range(90)]}, [], "merged cells"),
        ({"Cancer": ["yes", "no"] * 44 + ["no", "45"]}, [], r"3 classes.*'45' \(row 91\)"),
        ({}, ["--target", "cancr"], "no column titled cancr. Did you mean cancer"),
        ({}, ["--positive", "ill"], "must be 'no' or 'yes', not 'ill'"),
        ({}, ["--features", "psa,cancer"], "cancer can be only one of"),
        ({}, ["--patient", "who"], "no column titled who"),
        ({}, ["--ignore", "psa", "exam"], "no column left"),
        ({}, ["--missing", "-9", "x"], "missing.*number"),
        ({}, ["--repeats", "0"], "repeats: .*1, but it is 0"),
    ],
)
def test_a_bad_table_or_option_is_explained(tmp_path, change, options, message):
    path, out = saved(tmp_path, clinic().assign(**change)), tmp_path / "out"
    with pytest.raises(SystemExit, match=message):
        main(["tournament", str(path), "--target", "Cancer", "--out", str(out), *options])
    assert not out.exists()


def test_the_command_and_the_config_agree_and_lidc_keeps_patients_apart(tmp_path):
    saved(tmp_path, clinic(160))
    config = yaml.safe_load((ROOT / "config/examples/tournament.yaml").read_text())
    config["tournaments"]["tournament"] |= {"repeats": 1, "rounds": 1}
    mine = {"table": "table.csv", "target": "Cancer", "positive": True, "repeats": 2, "rounds": 2}
    config["tournaments"]["mine"] = mine
    snakemake(tmp_path, {**config, "run": ["mine"]})
    results = tmp_path / "results"
    assert not (results / "data").exists()
    options = ["--target", "cancer", "--repeats", "2", "--rounds", "2", "--cores", "1"]
    main(["tournament", str(tmp_path / "table.csv"), "--out", str(tmp_path / "out"), *options])
    assert differences(tables(results / "mine"), tables(tmp_path / "out")) == []
    table = pd.read_csv(tmp_path / "out/tables/table2_unbalanced.csv", index_col="model")
    assert table.loc["mixed", "auc_mean"] > 0.8
    assert table["auc_sd"].notna().sum() == 9

    snakemake(tmp_path, config)
    scores = pd.read_csv(results / "tournament/tables/table3_balanced.csv", index_col="model")
    assert scores.loc[["bdt", "forest", "mixed"], "auc_mean"].min() > 0.85
    tested = pd.read_csv(results / "tournament/predictions.csv.gz")
    nodules = pd.read_csv(results / "data/nodules.csv")
    left_out = pd.read_csv(results / "tournament/exclusions.csv")["item"]
    theirs = nodules[nodules["patient_id"].isin(tested["patient_id"])]["nodule_id"]
    assert set(theirs) - set(left_out) == set(tested["case"])
    assert len(json.loads((results / "tournament/provenance.json").read_text())["features"]) == 63
