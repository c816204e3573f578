"""`lidc-cad tournament`: a table to a folder of results."""

from pathlib import Path
from typing import Any

from joblib import cpu_count

from lidc_cad.cli.out_folder import check_apart
from lidc_cad.core.names import by_name
from lidc_cad.io.ledger import Ledger
from lidc_cad.papers.wichard2008.files import TOURNAMENT_PAGE, tournament_files
from lidc_cad.papers.wichard2008.table_cases import table_entry
from lidc_cad.papers.wichard2008.tournament import hold_tournament
from lidc_cad.results.earlier_outputs import adopt_earlier_outputs
from lidc_cad.runtime.messages import log_to
from lidc_cad.settings.project import checked
from lidc_cad.settings.tournament import TableTournament


def run(*, out: Path, seed: int, cores: int | None, **given: Any) -> None:
    files, ledger = tournament_files(out), Ledger(out)
    check_apart(out, [Path(given["table"]).expanduser()], files)
    files.append(out / TOURNAMENT_PAGE)  # for the report, if `out` is within a results folder
    earlier = files if files[-1].exists() else files[:-1]
    adopt_earlier_outputs(ledger, "provenance", out / "provenance.json", earlier)
    for key in ("features", "ignore", "models"):
        names = (name.strip() for each in given[key] or () for name in each.split(","))
        given[key] = list(filter(None, names)) or None
    with log_to("lidc-cad"), ledger.writing(files):
        chosen = checked(TableTournament, {k: v for k, v in given.items() if v is not None})
        table, verdict = hold_tournament(
            table_entry(chosen), chosen, seed, cores or cpu_count(), by_name(files)
        )
    print(f"{table}\n{verdict}\nEverything is in {out}.")
