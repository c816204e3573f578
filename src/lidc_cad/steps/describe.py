"""Describe the data set: ratings, features and readers' agreement, and what it was made from."""

from functools import partial
from pathlib import Path

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import Outputs
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.evaluation import agreement
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.stability import stability_table
from lidc_cad.features import MASKS
from lidc_cad.io.atomic import read_json, write_json
from lidc_cad.io.pictures import read_pictures
from lidc_cad.io.tables import read_csv, write_csv
from lidc_cad.nodules.filters import with_scans
from lidc_cad.nodules.labels import spreads
from lidc_cad.reporting import agreement as report
from lidc_cad.reporting import data_summary
from lidc_cad.reporting.browser import nodule_rows
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.runtime.installed import versions

SEED = 0  # not the config's, so that changing that leaves data/ alone


def run(
    results: Path, sources: dict[str, str], pictures: list[Path], threads: int, outputs: Outputs
) -> str:
    dataset, writer = StoredDataset(results), ResultWriter(outputs)
    features, ratings = dataset.features(MASKS[0]), data_summary.ratings_table(dataset)
    writer.table("ratings", ratings)
    writer.figure("ratings", data_summary.ratings_figure, ratings)
    write_csv(data_summary.feature_statistics(features), outputs["features.csv"], "%.6g")
    writer.figure("features", data_summary.features_figure, features)
    _agreement(dataset, features.set_index("annotation_id"), writer)

    writer.close(threads, partial(_draw_nodules, dataset, pictures, outputs))

    work = [results / ".work" / source for source in sources]
    left_out = (read_csv(path.with_suffix(".exclusions.csv")) for path in work)
    write_csv(pd.concat(left_out), outputs["exclusions.csv"])
    sums = {
        k: v for path in work for k, v in read_json(path.with_suffix(".checksums.json")).items()
    }
    write_json(
        {"settings": sources, "sha256": sums, "versions": versions()}, outputs["provenance.json"]
    )
    return f"{writer} of the readers and features"


def _draw_nodules(dataset: Dataset, pictures: list[Path], outputs: Outputs) -> None:
    drawn = {
        "nodules": nodule_rows(dataset, read_pictures(pictures)),
        "has_ct": bool(pictures),
        "ratings": list(dataset.scales),
        "meanings": {name: scale.meaning for name, scale in dataset.scales.items()},
    }
    write_json(drawn, outputs["drawn.json"], indent=None)


def _agreement(dataset: Dataset, features: pd.DataFrame, writer: ResultWriter) -> None:
    annotations, nodules = dataset.annotations, with_scans(dataset.nodules, dataset.scans)
    bootstrap = Bootstrap(nodules["patient_id"], SEED)
    alphas = agreement.rating_agreement(annotations, dataset.scales.values(), bootstrap)
    sizes = agreement.outlines_by_size(nodules, annotations, bootstrap)
    writer.table("agreement", report.ratings_table(alphas))
    writer.table("outline_agreement", report.outlines_table(sizes))
    writer.table("verdicts", report.verdicts_table(nodules))
    each = {name: spreads(annotations, scale) for name, scale in dataset.scales.items()}
    write_csv(
        nodules[["nodule_id"]].join(pd.DataFrame(each), on="nodule_id"),
        writer.outputs["spread.csv"],
    )

    by_id = annotations.set_index("annotation_id")
    values = features[by_id.loc[features.index, "votes"]]
    nodule_ids, patients = by_id.loc[values.index, ["nodule_id", "patient_id"]].to_numpy().T
    writer.table(
        "stability",
        report.stability_table(stability_table(values, nodule_ids, patients, bootstrap)),
    )

    pairs = dataset.overlaps[["first", "second"]].apply(lambda ids: ids.map(by_id["volume_mm3"]))
    volumes = pairs[(pairs > 0).all(axis=1)].to_numpy(float)
    writer.figure(
        "agreement", report.agreement_figure, alphas, nodules, volumes, sizes["volume_ratio"][0]
    )
