"""Show the spread of ratings and features."""

from pathlib import Path

from lidc_cad.reporting import data_summary
from lidc_cad.stages.figures import write_figure
from lidc_cad.stages.files import read_csv, write_csv, write_table


def run(
    *,
    annotations: Path,
    features: Path,
    ratings_table: list[Path],
    ratings_figure: list[Path],
    features_table: Path,
    features_figure: list[Path],
) -> None:
    ratings, values = data_summary.ratings_table(read_csv(annotations)), read_csv(features)
    write_table(ratings, ratings_table)
    write_figure(data_summary.ratings_figure(ratings), ratings_figure)
    write_csv(data_summary.feature_statistics(values), features_table, float_format="%.6g")
    write_figure(data_summary.features_figure(values), features_figure)
