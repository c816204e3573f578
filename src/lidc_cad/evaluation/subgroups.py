"""The groups that a cohort is described and scored by."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lidc_cad.core.predictions import MAIN_METRICS
from lidc_cad.evaluation.intervals import Bootstrap, estimate, estimate_columns
from lidc_cad.nodules.filters import maker

OF_SCANS = ("Manufacturer", "Slice thickness", "Contrast", "Release")
BY_LABEL = "Ratings"
_OF_PANELS = ("Outlined by", BY_LABEL)


def subgroups(nodules: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield each way of grouping, each of its groups, and the nodules in that.

    A way by which nothing is known of any nodule is passed over.
    """
    table = nodules.reindex(columns=nodules.columns.union(["release", "n_non_nodule"]))
    most = "4 or more readers" if nodules["n_readers"].max() > 4 else "4 readers"

    def cut(column: str, edges: list[float], *names: str) -> pd.Series:
        return pd.cut(table[column], [-np.inf, *edges, np.inf], right=False, labels=names)

    ways = {
        "Manufacturer": nodules["manufacturer"].fillna("").map(maker).replace("", None),
        "Slice thickness": cut(
            "slice_thickness", [1.5, 2.5], "under 1.5 mm", "1.5 to under 2.5 mm", "2.5 mm or more"
        ),
        "Contrast": nodules["contrast"].map({False: "without", True: "with"}),
        "Release": table["release"].replace("", None),
        "Diameter": cut(
            "diameter_mm",
            [6, 10, 20],
            "under 6 mm",
            "6 to under 10 mm",
            "10 to under 20 mm",
            "20 mm or more",
        ),
        "Outlined by": cut("n_readers", [2, 3, 4], "1 reader", "2 readers", "3 readers", most),
        "Called a non-nodule": cut("n_non_nodule", [1], "by nobody", "by a reader"),
        BY_LABEL: pd.cut(
            nodules["spread"].fillna(-1),
            [-2, -1, 0, np.inf],
            labels=["one only", "all equal", "differing"],
        ),
    }
    for way, groups in ways.items():
        if groups.isna().all() or (way in _OF_PANELS and groups.nunique() == 1):
            continue
        for group, members in nodules.groupby(groups, observed=True, dropna=False):
            yield way, "unknown" if pd.isna(group) else group, members


def subgroup_scores(
    totals: pd.DataFrame, nodules: pd.DataFrame, bootstrap: Bootstrap
) -> pd.DataFrame:
    """Score `nodule_totals` by subset, subgroup and model."""
    rows, groups = [], list(subgroups(nodules)) or [("All", "all", nodules)]
    for subset, in_subset in totals.groupby("subset"):
        for way, group, members in groups:
            part = in_subset[in_subset["nodule_id"].isin(members["nodule_id"])]
            for model, own in part.groupby("model", sort=False):
                patients = own["patient_id"].nunique()
                row = {"subset": subset, "by": way, "group": group, "model": model}
                row |= {"nodules": len(own), "patients": patients}
                for metric, means in zip(
                    MAIN_METRICS, bootstrap.means(own, MAIN_METRICS).T, strict=True
                ):
                    row |= estimate_columns(metric, estimate(means))
                rows.append(row)
    return pd.DataFrame(rows)
