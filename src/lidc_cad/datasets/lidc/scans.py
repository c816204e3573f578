"""The table of scans: whose each is, and how it was taken."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import pandas as pd

from lidc_cad.core.records import Slice
from lidc_cad.datasets.lidc import bundle
from lidc_cad.datasets.lidc.pylidc_db import lidc_acquisitions, lidc_scans


def scan_table(
    readers: Mapping[str, int], slices: Callable[[], Iterable[Slice]] = list
) -> pd.DataFrame:
    """Return a row for each series in `readers`.

    The XML names no patient or scanner. LIDC's scans are known; any other is looked up in `slices`.
    """
    known = lidc_scans().merge(lidc_acquisitions()).merge(bundle.scans().drop(columns="readers"))
    known["release"] = known["first_release"].map({True: "first", False: "later"})
    rows = known[known["series_uid"].isin(list(readers))].to_dict("records")
    if others := readers.keys() - set(known["series_uid"]):
        files = {entry.series_uid: entry for entry in slices()}
        rows += [_other_scan(uid, files.get(uid)) for uid in others]
    scans = pd.DataFrame(rows, columns=known.columns)
    scans["readers"] = scans["series_uid"].map(readers)
    return scans.sort_values(["patient_id", "series_uid"], ignore_index=True)


def _other_scan(series_uid: str, entry: Slice | None) -> dict[str, object]:
    from lidc_cad.datasets.lidc.images import acquisition  # pydicom is slow to import

    row: dict[str, object] = {
        "series_uid": series_uid,
        "patient_id": (entry and entry.patient_id) or series_uid,
        "first_release": False,
    }
    with suppress(Exception):  # a damaged file is reported when its pixels are read
        row |= acquisition(entry) if entry else {}
    return row
