"""The table that describes a cohort's scans and nodules."""

from collections.abc import Iterator

import pandas as pd

from lidc_cad.core.scale import Scale, shares_in
from lidc_cad.evaluation.subgroups import OF_SCANS, subgroups
from lidc_cad.nodules.labels import modal_rating
from lidc_cad.reporting.table import Table, once

_QUARTILES = {"median": 0.5, "lower_quartile": 0.25, "upper_quartile": 0.75}


def cohort_table(nodules: pd.DataFrame, scale: Scale) -> Table:
    parts = {"all": nodules}
    if nodules["held_out"].any():
        parts |= {"rest": nodules.query("not held_out"), "held out": nodules.query("held_out")}
    data = pd.DataFrame(
        {"part": name, **row} for name, part in parts.items() for row in _rows(part, scale)
    ).astype({"count": "Int64"})
    data = data.dropna(subset=["count", "median"], how="all")  # such as the volume of a 2D mask
    keys = ["characteristic", "group"]
    cells = data.assign(cell=data.apply(_cell, axis=1)).set_index(keys)
    lines = cells.index.unique()
    shown = once(lines.to_frame(index=False)).rename(columns=str.capitalize)
    for name, part in cells.groupby("part", sort=False):
        shown[name.capitalize()] = part["cell"].reindex(lines, fill_value="0").to_numpy()
    note = "Counts with their percentages, or medians with their quartiles."
    return Table("The cohort", data, shown, note)


def _rows(nodules: pd.DataFrame, scale: Scale) -> Iterator[dict[str, object]]:
    scans = nodules.drop_duplicates("series_uid")

    def count(name: str, group: str, n: int, whole: int = 0) -> dict[str, object]:
        percent = 100 * n / whole if whole else None
        return {"characteristic": name, "group": group, "count": n, "percent": percent}

    def quartiles(name: str, values: pd.Series) -> dict[str, object]:
        found = {key: values.quantile(share) for key, share in _QUARTILES.items()}
        return {"characteristic": name, "group": "", **found}

    yield count("Patients", "", nodules["patient_id"].nunique())
    yield count("Scans", "", len(scans))
    for way, group, members in subgroups(scans):
        if way in OF_SCANS:
            yield count(way, group, len(members), len(scans))
    yield quartiles("Slice spacing, mm", scans["slice_spacing"])
    yield quartiles("Pixel spacing, mm", scans["pixel_spacing"])
    yield count("Nodules", "", len(nodules))
    yield quartiles("Diameter, mm", nodules["diameter_mm"])
    yield quartiles("Volume, cubic mm", nodules["volume_mm3"])
    for way, group, members in subgroups(nodules):
        if way not in OF_SCANS:
            yield count(way, group, len(members), len(nodules))
    modes = pd.Series(modal_rating(nodules[shares_in(nodules)].to_numpy()))
    for mode, n in modes.value_counts().sort_index().items():
        yield count(f"{scale.title}, mode", scale.labels[mode - 1], n, len(nodules))


def _cell(row: pd.Series) -> str:
    if pd.notna(row["count"]):
        return f"{row['count']:,}" + (
            f" ({row['percent']:.1f}%)" if pd.notna(row["percent"]) else ""
        )
    digits = (
        0 if row["median"] >= 50 else 1 if row["median"] >= 5 else 2 if row["median"] >= 0.2 else 3
    )
    median, low, high = (f"{row[key]:,.{digits}f}" for key in _QUARTILES)
    return "-" if pd.isna(row["median"]) else f"{median} ({low} to {high})"
