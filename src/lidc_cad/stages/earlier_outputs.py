"""Recognising what versions 0.1 and 0.2 wrote, as they kept no ledger of it."""

import json
import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

from lidc_cad.formats import TABLE
from lidc_cad.sources.atomic import write_bytes
from lidc_cad.sources.ledger import RECORDS, Ledger

_ENDINGS = (".csv", ".gz", ".json", ".md", ".pdf", ".png", ".tex", ".txt")
_SUBFOLDERS = ("", "audit", "features_3d", "figures", "tables")
_LAST_JOB = 600  # seconds for which a run may go on writing after its last log
# How each command's main file began, or for a tournament's record, what it held.
_SIGNATURES = {
    "predict": rb"\Alabel,(p\d,)+conformal_set,coverage,drivers,warnings,notice,.*_far_lung_sd\n",
    "score": rb"\Amodel,case,subset,predictions,aucdt,aucdt_low,aucdt_high,.*calibration_error",
    "provenance": rb'"versions": \{\s+"python": "[^"]+",\s+"lidc-cad": ',
    "report": rb"<title>lidc-cad report</title>",
}


def take_up_command(ledger: Ledger, kind: str, main: Path, paths: Collection[Path]) -> None:
    """Enter a command's outputs in the ledger, if an earlier version wrote its `main` file."""
    if not ledger.knows(main) and _is_signed(main, kind):
        ledger.record(_unedited(paths, main.stat().st_mtime))


def take_up_run(ledger: Ledger) -> None:
    """Enter a results folder's files in the ledger, the first time that it is run into."""
    if not (done := ledger.folder / RECORDS / "taken-up").exists():
        logs = _logs(ledger.folder)
        ended = max((log.stat().st_mtime for log in logs), default=float("inf"))
        ledger.record(_unedited([*logs, *_results(ledger.folder, logs)], ended))
        write_bytes(b"", done)


def _logs(results: Path) -> list[Path]:
    is_run = (results / "logs/claim_results.log").exists()  # the first job of every run
    return [*results.glob("logs/*.log"), *results.glob("logs/*/*.log")] if is_run else []


def _results(results: Path, logs: list[Path]) -> Iterator[Path]:
    """Yield the files of each folder that a run finished, or has a log of."""
    finished = {p.parent for p in results.glob("*/provenance.json") if _is_signed(p, "provenance")}
    started = {results / log.parent.name for log in logs if log.parent != results / "logs"}
    if results / "logs/group_nodules.log" in logs:
        started.add(results / "data")
    for folder in finished | started:
        files = (path for name in _SUBFOLDERS for path in (folder / name).glob("*"))
        yield from (path for path in files if path.suffix in _ENDINGS)
        yield from filter(_is_saved_model, folder.glob("models/*.npz"))
    has_report = _is_signed(results / "report.html", "report")
    if has_report:
        yield results / "report.html"
    if has_report or results / "logs/compare.log" in logs:
        yield from (
            results / (name + end) for name in ("comparison", "differences") for end in TABLE
        )


def _unedited(paths: Collection[Path], ended: float) -> list[Path]:
    return [path for path in paths if path.is_file() and path.stat().st_mtime < ended + _LAST_JOB]


def _is_signed(path: Path, kind: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(_SIGNATURES[kind], file.read(2**20)))


def _is_saved_model(path: Path) -> bool:
    """A copy that the user keeps under another name is theirs."""
    try:
        with zipfile.ZipFile(path) as zipped, zipped.open("model.npy") as file:
            return f'"name": {json.dumps(path.stem)}'.encode() in file.read(2**24)
    except (OSError, KeyError, zipfile.BadZipFile):
        return False
