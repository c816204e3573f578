"""Compare every finished experiment, and gather them and the tournaments into one page."""

from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.io.atomic import read_json, write_text
from lidc_cad.reporting import page
from lidc_cad.reporting.table import table_data, write_table
from lidc_cad.results.browser_data import browser_data
from lidc_cad.results.comparison import (
    all_differences,
    all_experiments,
    headline,
    tournament_headline,
)
from lidc_cad.results.contents import contents
from lidc_cad.results.finished import finished_in
from lidc_cad.runtime.messages import counted


def run(
    results: Path,
    selected: list[str],
    pairs: list[tuple[str, str]] | None,
    seed: int,
    captions: dict[str, str],
    outputs: Outputs,
) -> str:
    """Write the comparison and the page.

    The `selected` experiments, of this run, come first. `captions` are by figure.
    """
    finished, comparisons = finished_in(results), []
    if finished:
        tables = {
            "comparison": all_experiments(finished),
            "differences": all_differences(finished, pairs, seed),
        }
        for name, table in tables.items():
            if (
                f"{name}.csv" in outputs
            ):  # a run of tournaments alone leaves those files as they are
                write_table(table, name, outputs)
            comparisons.append({"path": f"{name}.md", "table": table_data(table)})

    experiments = sorted(finished, key=lambda name: (name not in selected, name))
    recorded = sorted(path.parent.name for path in results.glob("*/provenance.json"))
    tournaments = [
        n for n in recorded if (results / n / "rounds.csv").exists() and n not in finished
    ]
    sheets = sorted(f"datasets/{p.parent.name}" for p in results.glob("datasets/*/provenance.json"))
    shown = [*experiments, *tournaments, *["data"] * ("data" in recorded), *sheets]
    html = page.render(
        *contents(results, experiments, tournaments, sheets, comparisons),
        browser_data(results, [finished[name] for name in experiments]),
        {name: read_json(results / name / "provenance.json") for name in shown},
        captions,
    )
    write_text(html, outputs["report.html"])
    scores = [headline([finished[name] for name in selected if name in finished])]
    scores += (tournament_headline(results / name) for name in selected if name in tournaments)
    write_text("\n".join(filter(None, scores)), outputs["headline.txt"])
    return (
        f"{counted(len(experiments), 'experiment')} and {counted(len(tournaments), 'tournament')}"
    )
