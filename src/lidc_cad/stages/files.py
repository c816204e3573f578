"""Reading and writing the pipeline's own files. A file appears whole or not at all."""

import gzip
import json
import lzma
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.sources.atomic import write_bytes
from lidc_cad.sources.records import Exclusion

if TYPE_CHECKING:
    from lidc_cad.reporting.table import Table

# Columns that can hold a user's text: never parsed as numbers, never run as spreadsheet formulas.
_TEXT = ["patient_id", "series_uid", "slice_uid", "xml_nodule_id", "path", "item", "reason"]
_TEXT += ["experiment", "model", "cohort", "feature_table", "pixel_checksum"]
_TEXT += ["manufacturer", "release", "group", "first", "second", "feature", "subset"]
_TEXT += ["filters", "hold_out", "truth", "name"]
# With no time stamp, equal tables give equal files.
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=1, mtime=0),
    ".xz": lzma.compress,
}
_FORMULA_START = r"'*[=+\-@\t\r]"


def named(stem: Path, endings: Iterable[str]) -> list[Path]:
    return [stem.with_name(stem.name + ending) for ending in endings]


def check_apart(out: Path, inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuse an `--out` that is no folder, or in which an output would replace something else."""
    if any(path.is_file() for path in (out, *out.parents)):
        raise InputError(f"--out {out} must be a folder.")
    is_in_a_run = (out / "../logs" / out.resolve().name).is_dir() and (out / "../.work").is_dir()
    if is_in_a_run or (out / ".work/claim").exists() or (out / "verdicts.csv").exists():
        raise InputError(f"--out {out} holds a run's results. Choose another folder.")
    for path in {path.resolve() for path in inputs} & {path.resolve() for path in outputs}:
        raise InputError(f"--out {out} would write over the input {path.name}. Choose another.")


def write_text(text: str, path: Path) -> None:
    write_bytes(text.encode(errors="backslashreplace"), path)


def write_json(content: Any, path: Path, indent: int | None = 2) -> None:
    write_text(json.dumps(content, indent=indent) + "\n", path)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_csv(frame: pd.DataFrame, path: Path, float_format: str | None = None) -> None:
    guarded = _replace_in_text(frame, f"^({_FORMULA_START})", r"'\1")
    text = guarded.to_csv(index=False, lineterminator="\n", float_format=float_format)
    content = text.encode(errors="surrogateescape")  # a path in another encoding must still open
    write_bytes(_COMPRESSORS.get(path.suffix, bytes)(content), path)


def read_csv(path: Path) -> pd.DataFrame:
    frame = pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT, str),
        # Positions are compared exactly, so no digit may be lost.
        converters={"z": lambda text: float(text or "nan")},
        keep_default_na=False,
        na_values=[""],
        encoding_errors="surrogateescape",
    ).fillna(dict.fromkeys(_TEXT, ""))
    return _replace_in_text(frame, f"^'({_FORMULA_START})", r"\1")


def write_exclusions(exclusions: Iterable[Exclusion], path: Path) -> None:
    write_csv(pd.DataFrame(list(exclusions), columns=Exclusion._fields), path)


def write_table(table: "Table", paths: list[Path]) -> None:
    """Write a table in the formats that the paths' endings ask for."""
    for path in paths:
        if path.suffix == ".csv":
            write_csv(table.data, path, float_format="%.6g")
        else:
            write_text(table.markdown() if path.suffix == ".md" else table.latex(), path)


def _replace_in_text(frame: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    changed = {}
    for name in frame.columns.intersection(_TEXT):
        values = pd.Series(frame[name].unique(), dtype=str)
        if values.str.match(pattern).any():
            changed[name] = frame[name].str.replace(pattern, replacement, regex=True)
    return frame.assign(**changed)
