import pandas as pd
import pytest

from lidc_cad.datasets.cohorts import cohort_of
from lidc_cad.datasets.lidc.diagnoses import match_diagnoses
from lidc_cad.datasets.lidc.scans import scan_table
from lidc_cad.errors import InputError
from lidc_cad.nodules.cohort import select_cohort
from lidc_cad.settings.cohort import CohortSettings
from lidc_cad.settings.selection import Selection
from tests.builders import annotation, box, dataset_of

DRAWN = {
    "kept": annotation("kept", 1, box(0, 0, 7, 7), internal_structure=2),
    "off scale": annotation("off scale", 2, box(0, 0, 6, 7), internal_structure=5),
    "narrow": annotation("narrow", 1, box(20, 0, 6, 30)),
    "large": annotation("large", 1, box(40, 0, 12, 12)),
    "beside large": annotation("beside large", 2, box(40, 0, 9, 9)),
}


def select(measured=DRAWN, **limits):
    return select_cohort(
        dataset_of(*DRAWN.values(), scans=scan_table({"1.2.3": 4, "4.5": 4})),
        wanted_series=["1.2.3"],
        measured=[DRAWN[name].id for name in measured],
        settings=CohortSettings(**limits),
    )


@pytest.fixture(scope="module")
def cohort_with(lidc):
    ids = lidc.annotations["annotation_id"]
    return lambda **settings: cohort_of(lidc, CohortSettings(**{"cohort": "all", **settings}), ids)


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


def test_filters_keep_just_what_meets_them_all_and_list_the_rest(cohort_with):
    filters = {"manufacturer": ["siemens", "GE"], "slice_thickness": {"max": 2}, "n_non_nodule": 0}
    everyone, cohort = cohort_with().nodules, cohort_with(filters=filters)
    expected = everyone.query(
        "manufacturer in ['SIEMENS', 'GE MEDICAL SYSTEMS'] "
        "and slice_thickness <= 2 and n_non_nodule == 0"
    )
    assert cohort.nodules["nodule_id"].tolist() == expected["nodule_id"].tolist()
    assert set(everyone["nodule_id"]) - set(expected["nodule_id"]) <= dict(cohort.exclusions).keys()
    assert "fails the filter slice_thickness: at most 2" in set(cohort.flow["step"])


@pytest.mark.parametrize("column", Selection.model_fields)
def test_every_filter_names_a_column(cohort_with, column):
    wanted = {"manufacturer": "Philips", "release": "later", "contrast": True}
    condition = wanted.get(column) or {"max": cohort_with().nodules[column].quantile(0.3)}
    assert 0 < len(cohort_with(filters={column: condition}).nodules) < 2502


@pytest.mark.parametrize(
    "hold_out",
    [
        {"manufacturer": "Siemens"},
        {"release": "later"},
        {"patients": ["LIDC-IDRI-0001", "lidc-idri-0003"]},
        {"diameter_mm": {"min": 20}},
    ],
    ids=str,
)
def test_a_held_out_patient_has_no_nodule_in_training(cohort_with, hold_out):
    nodules = cohort_with(hold_out=hold_out).nodules
    assert nodules["held_out"].any()
    assert nodules.groupby("patient_id")["held_out"].nunique().max() == 1


def test_other_patients_do_not_bring_a_held_out_maker_into_training(cohort_with):
    nodules = cohort_with(
        cohort="first_release", train_on_other_patients=True, hold_out={"manufacturer": "GE"}
    ).nodules
    assert not nodules["scored"].all()
    assert nodules["held_out"].equals(nodules["manufacturer"].str.startswith("GE"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"filters": {"manufacturer": "Simens"}}, "no manufacturer is 'Simens'.*SIEMENS"),
        ({"cohort": "first_release", "hold_out": {"release": "later"}}, "picks no nodule"),
        ({"hold_out": {"n_readers": {"min": 1}}}, "picks every nodule"),
        ({"min_size": 500}, "the cohort is empty"),
        ({"cohort": ["LIDC-IDRI-0001", "LIDC-IDRI-9999"]}, "no such patient: 'LIDC-IDRI-9999'"),
        ({"hold_out": {"patients": ["LIDC-IDRI-9999"]}}, "hold_out: no such patient"),
    ],
)
def test_a_selection_that_cannot_be_meant_is_refused(cohort_with, settings, message):
    with pytest.raises(InputError, match=message):
        cohort_with(**settings)
