"""From a data set to what an experiment learns from, in one call."""

from lidc_cad.core.dataset import Dataset
from lidc_cad.datasets.cohorts import cohort_of, measured_in
from lidc_cad.evaluation.leaks import check_own_features
from lidc_cad.evaluation.training_set import TrainingSet, assemble, feature_tables
from lidc_cad.nodules.cohort import Cohort
from lidc_cad.settings.experiment import Experiment


def training_cohort(dataset: Dataset, experiment: Experiment) -> tuple[Cohort, TrainingSet]:
    """Choose and label the nodules, and join them to their features."""
    tables = feature_tables(dataset, experiment, experiment.mask)
    own = str(experiment.own_files.get("feature_table"))  # a gap in that is an error
    ids = [table.index.to_frame(index=False) for name, table in tables.items() if name != own]
    cohort = cohort_of(dataset, experiment, measured_in(dataset.annotations, ids))
    data = assemble(cohort.nodules, cohort.annotations, tables, experiment.scale)
    check_own_features(data, experiment)
    return cohort, data
