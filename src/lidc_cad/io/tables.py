"""Reading and writing the pipeline's own tables."""

import gzip
import lzma
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.core.records import Exclusion
from lidc_cad.io.atomic import replacing, write_bytes

# Columns that can hold a user's text, and so are never parsed as numbers.
_TEXT = ["patient_id", "series_uid", "slice_uid", "xml_nodule_id", "path", "item", "reason"]
_TEXT += ["experiment", "model", "cohort", "feature_table", "pixel_checksum"]
_TEXT += ["manufacturer", "release", "group", "first", "second", "feature", "subset"]
_TEXT += ["filters", "hold_out", "truth", "name", "dataset", "test_on", "rating"]
_TEXT += ["image", "mask", "label", "person", "dicom_uid"]
# With no time stamp, equal tables give equal files.
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=1, mtime=0),
    ".xz": lzma.compress,
}
_LONG = 20_000  # rows
_FORMULA_START = r"'*[=+\-@\t\r]"


def write_csv(frame: pd.DataFrame, path: Path, float_format: str | None = None) -> None:
    write_bytes(_COMPRESSORS.get(path.suffix, bytes)(csv_bytes(frame, float_format)), path)


def csv_bytes(frame: pd.DataFrame, float_format: str | None = None) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    guarded = _replace_in_text(frame, f"^({_FORMULA_START})", r"'\1")
    if not float_format:
        guarded = guarded.assign(**dict(_spelt_once(guarded)))
    text = guarded.to_csv(index=False, lineterminator="\n", float_format=float_format)
    return text.encode(errors="surrogateescape")  # a path in another encoding must still open


def read_csv(path: Path, types: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """Read what `write_csv` wrote. `types` has those of any columns that could be mistaken."""
    frame = pd.read_csv(
        path,
        dtype={**dict.fromkeys(_TEXT, str), **(types or {})},
        # Positions are compared exactly, so no digit may be lost.
        converters={"z": lambda text: float(text or "nan")},
        keep_default_na=False,
        na_values=[""],
        encoding_errors="surrogateescape",
    ).fillna(dict.fromkeys(_TEXT, ""))
    return _replace_in_text(frame, f"^'({_FORMULA_START})", r"\1")


def write_exclusions(exclusions: Iterable[Exclusion], path: Path) -> None:
    write_csv(pd.DataFrame(list(exclusions), columns=Exclusion._fields), path)


def write_columns(frame: pd.DataFrame, path: Path) -> None:
    """Store a table for a later step: exactly, and many times faster than as CSV."""
    arrays: dict[str, Any] = {}
    for name, column in frame.items():
        if pd.api.types.is_numeric_dtype(column):
            arrays[f"values/{name}"] = column.to_numpy()
        else:
            text = column.astype("category").cat
            arrays[f"values/{name}"] = text.codes.to_numpy()
            arrays[f"categories/{name}"] = text.categories.to_numpy(str)
    with replacing(path) as partial:
        np.savez(partial, allow_pickle=False, **arrays)


def read_columns(path: Path) -> pd.DataFrame:
    """Read what `write_columns` wrote. Text comes back as categories."""
    columns: dict[str, Any] = {}
    with np.load(path) as stored:
        for kind, _, name in (key.partition("/") for key in stored):
            array = stored[f"{kind}/{name}"]
            is_values = kind == "values"
            columns[name] = array if is_values else pd.Categorical.from_codes(columns[name], array)
    return pd.DataFrame(columns, copy=False)


def _spelt_once(frame: pd.DataFrame) -> Iterator[tuple[str, pd.Categorical]]:
    """Yield long columns of numbers as text, as pandas would spell each recurring value anew."""
    for name in frame.select_dtypes("float") if len(frame) > _LONG else ():
        codes, values = pd.factorize(frame[name].to_numpy())
        yield name, pd.Categorical.from_codes(codes, pd.Index(values.astype(str), object))


def _replace_in_text(frame: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    changed, found = {}, re.compile(pattern)
    for name, column in frame.select_dtypes(exclude=["number", "bool"]).items():
        if any(found.match(each) for each in column.unique() if isinstance(each, str)):
            changed[name] = column.astype(object).map(
                lambda each: found.sub(replacement, each) if isinstance(each, str) else each
            )
    return frame.assign(**changed)
