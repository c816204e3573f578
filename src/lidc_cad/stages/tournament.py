"""`lidc-cad tournament`: a table to a folder of results."""

from pathlib import Path
from typing import Any

from joblib import cpu_count

from lidc_cad.sources.ledger import Ledger
from lidc_cad.stages import table_tournament
from lidc_cad.stages.earlier_outputs import take_up_command
from lidc_cad.stages.files import check_apart
from lidc_cad.stages.runner import log_to
from lidc_cad.stages.tournament_files import tournament_files


def run(*, out: Path, seed: int, cores: int | None, **given: Any) -> None:
    outputs = [path for paths in tournament_files(out).values() for path in paths]
    check_apart(out, [Path(given["table"]).expanduser()], outputs)
    ledger = Ledger(out)
    take_up_command(ledger, "provenance", out / "provenance.json", outputs)
    for key in ("features", "ignore", "models"):
        names = (name.strip() for each in given[key] or () for name in each.split(","))
        given[key] = list(filter(None, names)) or None
    settings = {key: value for key, value in given.items() if value is not None}
    with log_to("lidc-cad"), ledger.writing(outputs):
        summary = table_tournament.run(
            settings=settings, seed=seed, threads=cores or cpu_count(), out=out
        )
    print(f"{summary}Everything is in {out}.")
