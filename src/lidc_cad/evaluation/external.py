"""External validation: an experiment's models, on a data set that they never saw."""

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.errors import InputError
from lidc_cad.evaluation.identity import identities
from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns
from lidc_cad.evaluation.training_set import (
    TrainingSet,
    assemble,
    columns_of,
    feature_tables,
    has_features,
)
from lidc_cad.nodules.cohort import labelled
from lidc_cad.nodules.filters import with_scans
from lidc_cad.nodules.labels import votes
from lidc_cad.runtime.messages import log
from lidc_cad.settings.experiment import Experiment

SHIFTED = 0.5  # standard deviations, which Cohen calls a medium difference


def external_set(other: Dataset, experiment: Experiment, names: list[str]) -> TrainingSet:
    """Return all of the other data set's measured nodules, with the features in `names`' order.

    The shares of a nodule without this rating are NaN.
    """
    tables, theirs = feature_tables(other, experiment, experiment.mask), experiment.external_scale
    scale = theirs or experiment.scale
    if theirs:
        nodules, cast = labelled(other, theirs), votes(other.annotations, theirs)
    else:
        nodules = with_scans(other.nodules, other.scans).assign(
            **dict.fromkeys(scale.columns, np.nan)
        )
        cast = other.annotations.head(0).assign(**{scale.name: None})
    own = str(experiment.own_files.get("feature_table"))  # a gap in that is an error
    measured = {name: table for name, table in tables.items() if name != own}
    is_measured = has_features(measured, nodules)
    if not is_measured.all():
        log.warning("WARNING: nodules of %s without pixels: %d", other.name, (~is_measured).sum())
    nodules = nodules[is_measured].assign(scored=True, held_out=True)
    cast = cast[cast["nodule_id"].isin(nodules["nodule_id"]) & has_features(measured, cast)]
    if theirs and cast.empty:
        raise InputError(f"test_on: no nodule of {other.name} has a {theirs.name} rating.")
    data = assemble(nodules, cast, tables, scale)
    used = {names[at] for model in experiment.models[1:] for at in columns_of(model, names)}
    for name in sorted(used - set(data.feature_names)):
        raise InputError(f"test_on: the feature {name} cannot be measured on {other.name}.")
    nodule_cases, annotation_cases = (
        cases._replace(
            X=pd.DataFrame(cases.X, columns=data.feature_names).reindex(columns=names).to_numpy()
        )
        for cases in (data.nodules, data.annotations)
    )
    return data._replace(
        nodules=nodule_cases,
        annotations=annotation_cases,
        feature_names=names,
        scale=experiment.scale,
    )


def check_unseen(dataset: Dataset, trained_on: pd.DataFrame, other: Dataset) -> None:
    """Stop if the other data set holds an image of any patient in `trained_on`."""
    ours, theirs = identities(dataset), identities(other)
    ours = ours[ours["patient_id"].isin(trained_on["patient_id"])]
    shared = ours.merge(theirs, on="identity").drop_duplicates("patient_id_y")
    for first, second in shared[["patient_id_x", "patient_id_y"]].to_numpy():
        raise InputError(
            f"test_on: the same image is in {dataset.name} (patient {first!r}) and in {other.name} "
            f"(patient {second!r}), so the test would not be external. Take it out of one, or "
            f"narrow the `cohort`. Patients with this fault: {len(shared):,}."
        )
    alike = sorted(set(trained_on["patient_id"]) & set(other.scans["patient_id"]))
    if alike and LIDC in (dataset.name, other.name):  # its ids are nobody else's
        raise InputError(f"test_on: {alike[0]} is a patient of {dataset.name} and of {other.name}.")
    if alike:
        log.warning(
            "WARNING: ids in both data sets, such as %r: %d. As their images differ, they are "
            "taken to be other people",
            alike[0],
            len(alike),
        )


def feature_shifts(
    data: TrainingSet, external: TrainingSet, columns: list[int], seed: int
) -> pd.DataFrame:
    """Return each feature's standardised mean difference, external less training, largest first."""
    ours, theirs = (each.nodules.X[:, columns] for each in (data, external))
    means, variances = [], []
    for number, (values, each) in enumerate(((ours, data), (theirs, external))):
        patients, centred = each.nodules.ids["patient_id"], values - ours.mean(axis=0)
        terms = np.column_stack([np.ones(len(values)), centred, centred**2])
        sums = Bootstrap(patients, seed + number).sums(patients, terms)  # each set's own resamples
        mean, squares = np.split(sums[:, 1:] / sums[:, :1], 2, axis=1)
        means.append(mean)
        variances.append((squares - mean**2).clip(0))
    pooled = np.sqrt((variances[0] + variances[1]) / 2)
    gaps = (means[1] - means[0]) / np.maximum(pooled, 1e-9 * np.abs(means[1] - means[0]) + 1e-300)
    rows = pd.DataFrame(estimate_columns("shift", estimate(each)) for each in gaps.T).assign(
        training_median=np.median(ours, axis=0),
        external_median=np.median(theirs, axis=0),
        outside_range=((theirs < ours.min(axis=0)) | (theirs > ours.max(axis=0))).mean(axis=0),
    )
    rows.insert(0, "feature", [data.feature_names[at] for at in columns])
    rows["shifted"] = (rows["shift"].abs() >= SHIFTED) & ~(
        rows["shift_low"] * rows["shift_high"] <= 0
    )
    return rows.sort_values("shift", key=abs, ascending=False, kind="stable")
