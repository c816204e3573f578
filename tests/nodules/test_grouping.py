import csv
import random

import pytest

from lidc_cad.datasets.lidc.pylidc_db import all_slice_positions
from lidc_cad.datasets.lidc.scales import MALIGNANCY
from lidc_cad.datasets.lidc.scans import scan_table
from lidc_cad.nodules.tables import nodule_tables
from tests.builders import annotation, box, tables_of

WHOLE, LEFT, RIGHT = box(0, 0, 10, 30), box(0, 0, 10, 16), box(0, 20, 10, 10)


def table(*drawn):
    return tables_of(*drawn).annotations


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


def test_every_reader_votes_once_and_no_nodule_has_more_than_four(collection, annotations):
    nodules = collection.nodules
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
    rows = tables_of(
        annotation("a", 1, WHOLE, malignancy=5),
        annotation("b", 2, RIGHT, malignancy=1),
        annotation("c", 2, LEFT, malignancy=4),
    )
    (nodule,) = rows.nodules.itertuples()
    assert (nodule.n_readers, nodule.p1, nodule.p4, nodule.p5) == (2, 0, 0.5, 0.5)


def test_two_nodules_stay_two_when_most_readers_say_so():
    drawn = [annotation("a", 1, WHOLE), annotation("b", 2, LEFT), annotation("c", 2, RIGHT)]
    assert groups(*drawn, annotation("d", 3, LEFT), annotation("e", 3, RIGHT)) == ["abd", "ce"]


def test_ties_for_largest_go_to_more_voxels_then_the_first_reader_and_the_lowest_slice():
    deep = [box(0, 0, 10, 16, z=2.0), LEFT]
    rows = table(annotation("a", 1, LEFT), annotation("c", 3, *deep), annotation("b", 2, *deep))
    assert rows.loc[rows["largest"], ["xml_nodule_id", "z"]].to_numpy().tolist() == [["b", 0.0]]


def test_the_order_of_input_does_not_matter(pylidc_reading, collection):
    shuffled = pylidc_reading._replace(
        annotations=random.Random(0).sample(
            pylidc_reading.annotations, len(collection.annotations)
        ),
        marks=pylidc_reading.marks[::-1],
    )
    for ours, again in zip(
        collection,
        nodule_tables(shuffled, scan_table(shuffled.readers), MALIGNANCY, all_slice_positions()),
        strict=True,
    ):
        assert ours.equals(again)
