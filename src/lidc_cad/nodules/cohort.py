"""Choosing an experiment's nodules, and keeping count of those left out."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.core.names import LIDC
from lidc_cad.core.records import Exclusion
from lidc_cad.core.scale import Scale, shares_in
from lidc_cad.errors import InputError
from lidc_cad.nodules.filters import meets, person_of, with_scans
from lidc_cad.nodules.labels import distributions, spreads, votes
from lidc_cad.settings.cohort import CohortSettings

NO_PIXELS = "no pixels for the largest outline"


class Cohort(NamedTuple):
    nodules: pd.DataFrame  # with the distribution of the chosen rating
    annotations: pd.DataFrame  # the votes on those nodules that have features
    flow: pd.DataFrame  # what remains after each step
    exclusions: list[Exclusion]


def select_cohort(
    dataset: Dataset,
    *,
    wanted_series: Collection[str],
    held_out_patients: Collection[str] = (),
    measured: Collection[str],
    settings: CohortSettings,
) -> Cohort:
    """Choose the nodules that meet an experiment's limits, and list the rest.

    `measured` holds the ids of the annotations that have features.
    """
    scans, annotations, scale = dataset.scans, dataset.annotations, settings.scale
    min_readers, min_size, filters = settings.min_readers, settings.min_size, settings.filters
    nodules = labelled(dataset, scale)
    nodules["held_out"] = bool(settings.hold_out.conditions)
    for column in settings.hold_out.conditions:
        nodules["held_out"] &= (
            nodules["patient_id"].isin(held_out_patients)
            if column == "patients"
            else meets(nodules, settings.hold_out, column)
        )
    # The drawn line lies outside the nodule, one pixel on each side.
    inner_side = (nodules[["width", "height"]].min(axis=1) - 2).clip(lower=0)
    cohort = "first release" if settings.cohort == "first_release" else "chosen cohort"
    limits = {
        f"not in the {cohort}": nodules["series_uid"].isin(wanted_series),
        f"outlined by fewer readers than {min_readers}": nodules["n_readers"] >= min_readers,
        f"smaller than {min_size} x {min_size} pixels": inner_side >= min_size,
        f"no {scale.name} rating on the scale": nodules["p1"].notna(),
        **{
            f"fails the filter {column}: {filters.described(column)}": meets(
                nodules, filters, column
            )
            for column in filters.conditions
        },
        NO_PIXELS: nodules["annotation_id"].isin(measured),
    }
    if settings.hold_out.conditions:
        tested = person_of(nodules)[nodules["held_out"] & pd.DataFrame(limits).all(axis=1)]
        is_beside = person_of(nodules).isin(tested) & ~nodules["held_out"]
        limits["a held-out patient's other nodule"] = ~is_beside

    kept = nodules
    remaining = annotations
    flow = [_count("read", scans, len(kept), remaining)]
    if dataset.name == LIDC:  # a sheet has no row for a scan without nodules
        flow.append(_count("no nodule of 3 mm or more", kept, len(kept), remaining))
    empty_scans = scans.loc[~scans["series_uid"].isin(nodules["series_uid"]), "series_uid"]
    exclusions = [Exclusion(uid, "no nodule of 3 mm or more") for uid in empty_scans]
    for reason, passes in limits.items():
        exclusions += [Exclusion(item, reason) for item in kept["nodule_id"][~passes[kept.index]]]
        if not passes[kept.index].any():
            raise InputError(
                f"the cohort is empty. Its last {len(kept)} nodules were left out with the reason "
                f"'{reason}'. Loosen `min_size`, `min_readers` or `filters`, or try `cohort: all`."
            )
        kept = kept[passes[kept.index]]
        remaining = remaining[remaining["nodule_id"].isin(kept["nodule_id"])]
        flow.append(_count(reason, kept, len(kept), remaining))

    for reason, usable in {
        "a reader's smaller piece of a nodule": remaining[remaining["votes"]],
        "a reader's rating " + ("off the scale" if dataset.name == LIDC else "left blank"): votes(
            remaining, scale
        ),
        "no pixels for a reader's outline": remaining[remaining["annotation_id"].isin(measured)],
    }.items():
        passes = remaining.index.isin(usable.index)
        exclusions += [Exclusion(item, reason) for item in remaining["annotation_id"][~passes]]
        remaining = remaining[passes]
        flow.append(_count(reason, kept, len(kept), remaining))

    return Cohort(
        kept.reset_index(drop=True),
        remaining.reset_index(drop=True),
        pd.DataFrame(flow),
        exclusions,
    )


def labelled(dataset: Dataset, scale: Scale) -> pd.DataFrame:
    """Return every nodule with its scan's columns, and its shares and spread on this scale.

    Where any reader gave this rating, `n_readers` counts those who did.
    """
    scans, nodules, annotations = dataset.scans, dataset.nodules, dataset.annotations
    rest = nodules.drop(columns=[*shares_in(nodules), "spread"], errors="ignore")
    labels = distributions(annotations, scale).assign(spread=spreads(annotations, scale))
    raters = rest["nodule_id"].map(votes(annotations, scale)["nodule_id"].value_counts())
    rest["n_readers"] = raters.fillna(rest["n_readers"]).astype(int)
    front = list(rest.loc[:, :"height"])
    table = with_scans(rest.join(labels, on="nodule_id"), scans)
    return table[[*front, *labels, *table.columns.drop([*front, *labels])]]


def example_nodule(cohort: pd.DataFrame) -> pd.Series:
    """Choose the nodule with most readers, then the most different ratings, then the largest."""
    ranked = cohort.assign(
        opinions=(cohort[shares_in(cohort)] > 0).sum(axis=1),
        box=cohort["width"] * cohort["height"],
    )
    return ranked.sort_values(["n_readers", "opinions", "box"], kind="stable").iloc[-1]


def _count(step: str, rows: pd.DataFrame, nodules: int, annotations: pd.DataFrame) -> dict:
    return {
        "step": step,
        "patients": rows["patient_id"].nunique(),
        "scans": rows["series_uid"].nunique(),
        "nodules": nodules,
        "annotations": len(annotations),
    }
