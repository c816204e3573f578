import pandas as pd
import pytest

from lidc_cad.errors import InputError
from lidc_cad.nodules.cohort import select_cohort
from lidc_cad.nodules.diagnosis import match_diagnoses
from lidc_cad.nodules.tables import annotation_table, nodule_table
from tests.builders import annotation, box

DRAWN = {
    "kept": annotation("kept", 1, box(0, 0, 7, 7), internal_structure=2),
    "off scale": annotation("off scale", 2, box(0, 0, 6, 7), internal_structure=5),
    "narrow": annotation("narrow", 1, box(20, 0, 6, 30)),
    "large": annotation("large", 1, box(40, 0, 12, 12)),
    "beside large": annotation("beside large", 2, box(40, 0, 9, 9)),
}


def select(measured=DRAWN, **limits):
    annotations = annotation_table(DRAWN.values(), {"1.2.3": "P"})
    scans = pd.DataFrame({"series_uid": ["1.2.3", "4.5"], "patient_id": ["P", "Q"]})
    return select_cohort(
        scans,
        annotations,
        nodule_table(annotations),
        wanted_series=["1.2.3"],
        measured=[DRAWN[name].id for name in measured],
        **{"rating": "malignancy", "min_readers": 1, "min_size": 5, **limits},
    )


def test_the_size_limit_is_inside_the_line_in_both_directions():
    assert set(select().nodules["annotation_id"]) == {DRAWN["kept"].id, DRAWN["large"].id}
    assert len(select(min_size=4).nodules) == 3
    assert len(select(min_size=4, min_readers=2).nodules) == 2


def test_a_rating_off_its_scale_is_no_vote():
    cohort = select(rating="internal_structure")
    shares = cohort.nodules.set_index("annotation_id").filter(regex=r"^p\d")
    assert shares.loc[DRAWN["kept"].id].tolist() == [0, 1, 0, 0]
    assert (DRAWN["off scale"].id, "a reader's rating off the scale") in cohort.exclusions


def test_a_smaller_outline_never_stands_in_for_the_largest():
    cohort = select(measured=["kept", "beside large"])
    assert cohort.nodules["annotation_id"].tolist() == [DRAWN["kept"].id]
    assert "no pixels for the largest outline" in dict(cohort.exclusions).values()


def test_the_flow_accounts_for_every_exclusion():
    cohort = select()
    assert cohort.flow.iloc[0, 1:].tolist() == [2, 2, 3, 5]
    assert cohort.flow.iloc[-1, 1:].tolist() == [1, 1, 2, 4]
    assert [reason for _, reason in cohort.exclusions] == [
        "no nodule of 3 mm or more",
        "smaller than 5 x 5 pixels",
    ]


def test_an_empty_cohort_names_the_limit():
    with pytest.raises(InputError, match=r"empty.*smaller than 99 x 99"):
        select(min_size=99)


def test_only_a_lone_nodule_gets_a_diagnosis():
    nodules = pd.DataFrame({"nodule_id": list("uvwxy"), "patient_id": list("ABBCE")})
    diagnoses = pd.DataFrame(
        {
            "patient_id": list("ABCDE"),
            "listed_nodules": [1, 1, 2, 1, 0],
            "level": "nodule",
            "code": [3, 1, 1, 1, None],
            "method": 2,
        }
    )
    matches, left_out = match_diagnoses(diagnoses, nodules)
    assert matches.to_numpy().tolist() == [
        ["u", "A", "nodule", 3, "malignant", "metastatic cancer", "biopsy"]
    ]
    assert [item for item, _ in left_out] == list("BCDE")
