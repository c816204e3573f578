"""The tables and figures that describe a data set: its ratings, features and readers."""

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.evaluation import agreement
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.readers import reader_agreement
from lidc_cad.evaluation.stability import stability_table
from lidc_cad.io.tables import write_csv
from lidc_cad.nodules.filters import with_scans
from lidc_cad.nodules.labels import spreads
from lidc_cad.reporting import agreement as report
from lidc_cad.reporting import data_summary
from lidc_cad.reporting.writer import ResultWriter

SEED = 0  # not the config's, so that changing that leaves these alone


def describe(dataset: Dataset, features: pd.DataFrame | None, writer: ResultWriter) -> None:
    """Write all that applies. A data set without masks has no `features`."""
    if dataset.scales:
        ratings = data_summary.ratings_table(dataset)
        writer.table("ratings", ratings)
        writer.figure(
            "ratings", data_summary.ratings_figure, ratings, list(dataset.scales.values())
        )
    if features is not None:
        write_csv(data_summary.feature_statistics(features), writer.outputs["features.csv"], "%.6g")
        writer.figure("features", data_summary.features_figure, features)
    if dataset.name == LIDC or dataset.nodules["n_readers"].max() > 1:
        _agreement(dataset, features, writer)


def _agreement(dataset: Dataset, features: pd.DataFrame | None, writer: ResultWriter) -> None:
    annotations, nodules = dataset.annotations, with_scans(dataset.nodules, dataset.scans)
    bootstrap, caveat = Bootstrap(nodules["patient_id"], SEED), report.caveat(dataset.name)
    scales, alphas, volumes, limit = list(dataset.scales.values()), None, None, np.nan
    if scales:
        alphas = agreement.rating_agreement(annotations, scales, bootstrap)
        writer.table("agreement", report.ratings_table(alphas, caveat))
        each = pd.DataFrame({scale.name: spreads(annotations, scale) for scale in scales})
        write_csv(nodules[["nodule_id"]].join(each, on="nodule_id"), writer.outputs["spread.csv"])
    if scales and dataset.has_named_readers:
        writer.table(
            "readers", report.readers_table(reader_agreement(annotations, scales, bootstrap))
        )
    if dataset.name == LIDC or nodules["n_unmarked"].any():
        writer.table("verdicts", report.verdicts_table(nodules, dataset.name))
    if features is not None and (dataset.name == LIDC or len(dataset.overlaps)):
        sizes = agreement.outlines_by_size(nodules, annotations, bootstrap)
        writer.table("outline_agreement", report.outlines_table(sizes, dataset.name))
        by_id, values = annotations.set_index("annotation_id"), features.set_index("annotation_id")
        values = values[by_id.loc[values.index, "votes"]]
        nodule_ids, patients = by_id.loc[values.index, ["nodule_id", "patient_id"]].to_numpy().T
        stability = stability_table(values, nodule_ids, patients, bootstrap)
        writer.table("stability", report.stability_table(stability))
        pairs = dataset.overlaps[["first", "second"]].apply(
            lambda ids: ids.map(by_id["volume_mm3"])
        )
        volumes, limit = pairs[(pairs > 0).all(axis=1)].to_numpy(float), sizes["volume_ratio"][0]
    if scales or volumes is not None:
        shown = dataset.scales["malignancy"] if dataset.name == LIDC else next(iter(scales), None)
        writer.figure("agreement", report.agreement_figure, alphas, shown, nodules, volumes, limit)
