"""Recognising our own files where there is no ledger of them, as versions 0.1 and 0.2 kept none."""

import json
import math
import re
import zipfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from lidc_cad.core.names import PAGE, TABLE
from lidc_cad.io.atomic import write_bytes
from lidc_cad.io.ledger import RECORDS, Ledger

_ENDINGS = (".csv", ".gz", ".json", ".md", ".pdf", ".png", ".tex", ".txt")
_SUBFOLDERS = ("", "audit", "features_3d", "figures", "tables", PAGE)
# A file is taken as edited if it is this many seconds newer than the end of what wrote it.
_AFTER_A_COMMAND, _AFTER_A_RUN = 15, 120
# How each command's main file began, or for a tournament's record, what it held.
_SIGNATURES = {
    "predict": rb"\Alabel,(p\d,)+conformal_set,coverage,drivers,warnings,notice,.*_far_lung_sd\n",
    "score": rb"\Amodel,case,subset,predictions,aucdt,aucdt_low,aucdt_high,.*calibration_error",
    "provenance": rb'"versions": \{\s+"python": "[^"]+",\s+"lidc-cad": ',
    "log": rb"\Alidc-cad ",
    "report": rb"<title>lidc-cad report</title>",
}


def adopt_earlier_outputs(ledger: Ledger, kind: str, main: Path, paths: Collection[Path]) -> None:
    """Enter a command's outputs in the ledger, if an earlier version wrote its `main` file."""
    if not ledger.has_claimed(main) and all(map(Path.is_file, paths)) and _is_signed(main, kind):
        _enter(ledger, paths, main.stat().st_mtime + _AFTER_A_COMMAND)


def adopt_earlier_run(ledger: Ledger, unwritten: Callable[[str, dict], Collection[Path]]) -> None:
    """Enter a results folder's files in the ledger, the first time that it is run into.

    `unwritten` takes a folder's name and its recorded settings. It lists the outputs that those
    settings do not make, so that a user's file in such a place is not taken for ours.
    """
    results = ledger.folder
    if (done := results / RECORDS / "taken-up").exists():
        return
    logs = [*results.glob("logs/*.log"), *results.glob("logs/*/*.log")]
    logs *= any(log.name == "claim_results.log" or _is_signed(log, "log") for log in logs)
    ended = max((log.stat().st_mtime for log in logs), default=math.inf) + _AFTER_A_RUN
    _enter(ledger, logs, ended)

    finished = {p.parent for p in results.glob("*/provenance.json") if _is_signed(p, "provenance")}
    started = {results / log.parent.name for log in logs if log.parent != results / "logs"}
    started |= {results / "data" for log in logs if log.stem in ("group_nodules", "ingest")}
    for folder in finished | started:
        files, until = set(_outputs_in(folder)), ended
        if folder in finished:
            record = folder / "provenance.json"
            files -= set(unwritten(folder.name, json.loads(record.read_bytes())["settings"]))
            if folder.name != "data":  # whose record is not written last
                until = record.stat().st_mtime + _AFTER_A_RUN
        _enter(ledger, files, until)

    reports = [path for path in [results / "report.html"] if _is_signed(path, "report")]
    tables = [results / (name + end) for name in ("comparison", "differences") for end in TABLE]
    is_compared = any(log.stem in ("compare", "report") for log in logs) if logs else bool(reports)
    _enter(ledger, reports + tables * is_compared, ended)
    write_bytes(b"", done)


def _outputs_in(folder: Path) -> Iterator[Path]:
    files = (path for name in _SUBFOLDERS for path in (folder / name).glob("*"))
    yield from (path for path in files if path.suffix in _ENDINGS)
    yield from filter(_is_saved_model, folder.glob("models/*.npz"))


def _enter(ledger: Ledger, paths: Collection[Path], until: float) -> None:
    for path in paths:
        if path.is_file() and path.stat().st_mtime < until:
            ledger.enter(path)


def _is_signed(path: Path, kind: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(_SIGNATURES[kind], file.read(2**20)))


def _is_saved_model(path: Path) -> bool:
    """Whether a file is a saved model under its own name.

    A copy that the user keeps under another name is theirs.
    """
    try:
        with zipfile.ZipFile(path) as zipped, zipped.open("model.npy") as file:
            return f'"name": {json.dumps(path.stem)}'.encode() in file.read(2**24)
    except (OSError, KeyError, zipfile.BadZipFile):
        return False
