"""Each reader's verdict, and the size and place of a nodule."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from lidc_cad.core.records import Mark
from lidc_cad.datasets.lidc.lidc_xml import read_xml
from lidc_cad.nodules.masks import diameter
from tests.builders import annotation, box, tables_of, xml

LONE = annotation("a", 1, box(100, 100, 9, 9))


def mark(reader, verdict, row=104, column=104, z=0.0):
    return Mark("1.2.3", reader, verdict, z, row, column)


def test_one_outline_against_three_dissenters_is_not_unanimous():
    marks = [mark(2, "small"), mark(3, "non_nodule", z=4.0), mark(4, "small", row=115)]
    tables = tables_of(LONE, marks=marks)
    assert tables.verdicts["verdict"].tolist() == ["outlined", "small", "non_nodule", "unmarked"]
    (nodule,) = tables.nodules.itertuples()
    assert (nodule.n_readers, nodule.n_dissenting, nodule.n_non_nodule) == (1, 3, 1)
    assert np.isnan(nodule.spread)


def test_a_mark_serves_the_nearest_nodule_only_and_never_overrules_an_outline():
    beside = annotation("b", 1, box(100, 110, 5, 5))
    marks = [mark(1, "small"), mark(2, "small", 102, 109)]
    verdicts = tables_of(LONE, beside, marks=marks).verdicts.query("reader <= 2")
    assert verdicts["verdict"].tolist() == ["outlined", "unmarked", "outlined", "small"]


def test_a_mark_anywhere_inside_a_large_outline_counts():
    large = annotation("a", 1, box(100, 100, 60, 60))
    marks = [mark(2, "non_nodule", 101, 101), mark(3, "non_nodule", 99, 99)]
    assert tables_of(large, marks=marks).verdicts["verdict"][1:3].tolist() == [
        "non_nodule",
        "unmarked",
    ]


def test_marks_are_read_from_xml_and_a_broken_one_is_listed(tmp_path):
    point = annotation("p", 2, box(7, 9, 1, 1, z=2.5))
    locus = "<imageZposition>-3</imageZposition><locus><xCoord>5</xCoord><yCoord>6</yCoord></locus>"
    others = f"<nonNodule>{locus}</nonNodule><nonNodule/></readingSession>"
    (tmp_path / "a.xml").write_text(xml(LONE, point).replace("</readingSession>", others, 1))
    reading = read_xml(tmp_path)
    assert reading.marks == [mark(1, "non_nodule", 6, 5, -3.0), mark(2, "small", 7, 9, 2.5)]
    assert [reason[:15] for _, reason in reading.exclusions] == ["non-nodule mark"]


def test_lidcs_verdicts_cover_every_reader_once(collection):
    verdicts, nodules = collection.verdicts, collection.nodules.set_index("nodule_id")
    assert not verdicts.duplicated(["nodule_id", "reader"]).any()
    assert verdicts.groupby("nodule_id").size().value_counts().index[0] == 4
    rated = verdicts.dropna(subset="annotation_id").groupby("nodule_id").size()
    assert rated.to_dict() == nodules["n_readers"].to_dict()
    disputed = nodules.query("n_readers < 4")
    assert (disputed["n_small"] + disputed["n_non_nodule"] > 0).mean() > 0.85


def test_sizes_places_and_overlaps_of_boxes():
    tall = annotation("a", 1, box(10, 20, 7, 9), box(10, 20, 7, 9, z=2.0))
    tables = tables_of(tall, annotation("b", 2, box(10, 20, 7, 9)))
    assert tables.annotations["volume_mm3"].tolist() == [63, 31.5]
    place = ["diameter_mm", "centroid_x", "centroid_y", "centroid_z"]
    assert tables.nodules.loc[0, place].tolist() == [5, 24, 13, 0.5]
    assert tables.overlaps.loc[0, ["dice", "jaccard"]].tolist() == [0.6667, 0.5]


@pytest.mark.parametrize("seed", range(20))
def test_the_diameter_is_the_greatest_distance(seed):
    points = np.random.default_rng(seed).integers(0, 40, (2 + seed, 2), dtype=np.int16)
    assert diameter(points, 0.5, 2.0) == pytest.approx(pdist(points * [0.5, 2]).max())


def test_places_and_sizes_agree_with_the_size_report(shared, collection):
    names = ["case", "volume", "x", "y", "slice", "id"]
    report = pd.read_csv(
        shared / "lidc/nodule-size-report.csv",
        usecols=[0, 3, 5, 6, 7, 9],
        header=0,
        names=names,
        dtype={"case": str, "id": str},
    )
    drawn = collection.annotations
    keys = drawn.assign(
        case=drawn["patient_id"].str[-4:], id=drawn["xml_nodule_id"].str.lstrip("0")
    )
    rows = report.assign(id=report["id"].str.lstrip("0")).merge(keys[["case", "id", "nodule_id"]])
    rows = rows.merge(collection.nodules)
    assert len(rows) > 1200
    assert (
        np.hypot(rows["x"] - rows["centroid_x"], rows["y"] - rows["centroid_y"]) < 3
    ).mean() > 0.95
    assert ((rows["slice"] - rows["slice_number"]).abs() <= 1).mean() > 0.85
    assert rows["volume"].corr(rows["volume_mm3"], method="spearman") > 0.97
