"""Show the spread of ratings and features and how far readers agree, and draw every nodule."""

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
from lidc_cad.io.atomic import write_json
from lidc_cad.io.pictures import read_pictures
from lidc_cad.io.tables import write_csv
from lidc_cad.nodules.filters import with_scans
from lidc_cad.nodules.labels import spreads
from lidc_cad.reporting import agreement as report
from lidc_cad.reporting import data_summary
from lidc_cad.reporting.browser import nodule_rows
from lidc_cad.reporting.exhibits import Exhibits

SEED = 0  # not the config's, so that changing that leaves data/ alone


def run(results: Path, pictures: list[Path], threads: int, outputs: Outputs) -> str:
    dataset, exhibits = StoredDataset(results), Exhibits(outputs)
    features, ratings = dataset.features(MASKS[0]), data_summary.ratings_table(dataset)
    exhibits.table("ratings", ratings)
    exhibits.figure("ratings", data_summary.ratings_figure, ratings)
    write_csv(data_summary.feature_statistics(features), outputs["features.csv"], "%.6g")
    exhibits.figure("features", data_summary.features_figure, features)
    _agreement(dataset, features.set_index("annotation_id"), exhibits)

    exhibits.close(threads, partial(_draw_nodules, dataset, pictures, outputs))
    return f"{exhibits} of the readers and features"


def _draw_nodules(dataset: Dataset, pictures: list[Path], outputs: Outputs) -> None:
    drawn = {
        "nodules": nodule_rows(dataset, read_pictures(pictures)),
        "has_ct": bool(pictures),
        "ratings": list(dataset.scales),
        "meanings": {name: scale.meaning for name, scale in dataset.scales.items()},
    }
    write_json(drawn, outputs["drawn.json"], indent=None)


def _agreement(dataset: Dataset, features: pd.DataFrame, exhibits: Exhibits) -> None:
    annotations, nodules = dataset.annotations, with_scans(dataset.nodules, dataset.scans)
    bootstrap = Bootstrap(nodules["patient_id"], SEED)
    alphas = agreement.rating_agreement(annotations, dataset.scales.values(), bootstrap)
    sizes = agreement.outlines_by_size(nodules, annotations, bootstrap)
    exhibits.table("agreement", report.ratings_table(alphas))
    exhibits.table("outline_agreement", report.outlines_table(sizes))
    exhibits.table("verdicts", report.verdicts_table(nodules))
    each = {name: spreads(annotations, scale) for name, scale in dataset.scales.items()}
    write_csv(
        nodules[["nodule_id"]].join(pd.DataFrame(each), on="nodule_id"),
        exhibits.outputs["spread.csv"],
    )

    by_id = annotations.set_index("annotation_id")
    values = features[by_id.loc[features.index, "votes"]]
    nodule_ids, patients = by_id.loc[values.index, ["nodule_id", "patient_id"]].to_numpy().T
    exhibits.table(
        "stability",
        report.stability_table(stability_table(values, nodule_ids, patients, bootstrap)),
    )

    pairs = dataset.overlaps[["first", "second"]].apply(lambda ids: ids.map(by_id["volume_mm3"]))
    volumes = pairs[(pairs > 0).all(axis=1)].to_numpy(float)
    exhibits.figure(
        "agreement", report.agreement_figure, alphas, nodules, volumes, sizes["volume_ratio"][0]
    )
