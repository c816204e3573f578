import csv
import random

import pytest

from lidc_cad.nodules.tables import annotation_table, nodule_table
from tests.builders import annotation, box

WHOLE, LEFT, RIGHT = box(0, 0, 10, 30), box(0, 0, 10, 16), box(0, 20, 10, 10)


def table(*drawn):
    return annotation_table(drawn, {"1.2.3": "P"})


def groups(*drawn):
    return sorted(table(*drawn).groupby("nodule_id")["xml_nodule_id"].sum())


def test_reproduces_the_size_report(shared, annotations):
    with (shared / "lidc/nodule-size-report.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    ours = {
        (group["patient_id"].iloc[0][-4:], frozenset(group["xml_nodule_id"].str.lstrip("0")))
        for _, group in annotations.groupby("nodule_id")
    }
    theirs = [
        (row[0], frozenset(name.strip().lstrip("0") for name in row[9:] if name)) for row in rows
    ]
    assert sum(row in ours for row in theirs) / len(theirs) >= 0.99


def test_every_reader_votes_once_and_no_nodule_has_more_than_four(annotations):
    nodules = nodule_table(annotations)
    assert nodules["nodule_id"].is_unique
    assert nodules["n_readers"].max() == 4
    assert annotations["votes"].sum() == nodules["n_readers"].sum()
    assert nodules.filter(regex=r"^p\d").sum(axis=1).to_numpy() == pytest.approx(1)


def test_outlines_that_do_not_overlap_stay_apart():
    below = box(0, 0, 10, 16, z=2.0)
    assert groups(
        annotation("a", 1, LEFT), annotation("b", 2, RIGHT), annotation("c", 3, below)
    ) == ["a", "b", "c"]


def test_a_nodule_drawn_in_pieces_gets_the_vote_of_the_largest():
    rows = table(
        annotation("a", 1, WHOLE, malignancy=5),
        annotation("b", 2, RIGHT, malignancy=1),
        annotation("c", 2, LEFT, malignancy=4),
    )
    (nodule,) = nodule_table(rows).itertuples()
    assert (nodule.n_readers, nodule.p1, nodule.p4, nodule.p5) == (2, 0, 0.5, 0.5)


def test_two_nodules_stay_two_when_most_readers_say_so():
    drawn = [annotation("a", 1, WHOLE), annotation("b", 2, LEFT), annotation("c", 2, RIGHT)]
    assert groups(*drawn, annotation("d", 3, LEFT), annotation("e", 3, RIGHT)) == ["abd", "ce"]


def test_ties_for_largest_go_to_more_voxels_then_the_first_reader_and_the_lowest_slice():
    deep = [box(0, 0, 10, 16, z=2.0), LEFT]
    rows = table(annotation("a", 1, LEFT), annotation("c", 3, *deep), annotation("b", 2, *deep))
    assert rows.loc[rows["largest"], ["xml_nodule_id", "z"]].to_numpy().tolist() == [["b", 0.0]]


def test_the_order_of_input_does_not_matter(pylidc_reading, annotations):
    shuffled = random.Random(0).sample(pylidc_reading.annotations, len(annotations))
    patients = dict(zip(annotations["series_uid"], annotations["patient_id"], strict=True))
    assert annotation_table(shuffled, patients).equals(annotations)
