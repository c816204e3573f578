"""Compare every finished experiment, and gather them and the tournaments into one page."""

from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.io.atomic import write_text
from lidc_cad.reporting import page
from lidc_cad.reporting.table import write_table
from lidc_cad.reporting.writer import table_part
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
        differences = all_differences(finished, pairs, seed)
        if "comparison.csv" in outputs:  # a run of tournaments alone leaves those files as they are
            write_table(all_experiments(finished), "comparison", outputs)
            write_table(differences, "differences", outputs)
        comparisons = [table_part("comparison.md", all_experiments(finished, for_sharing=True))]
        comparisons += [table_part("differences.md", differences)] * (len(differences.shown) > 0)

    order = sorted(finished, key=lambda name: (name not in selected, name))
    experiments = {name: finished[name] for name in order}
    recorded = sorted(path.parent.name for path in results.glob("*/provenance.json"))
    tournaments = [
        n for n in recorded if (results / n / "rounds.csv").exists() and n not in finished
    ]
    sheets = sorted(f"datasets/{p.parent.name}" for p in results.glob("datasets/*/provenance.json"))
    datasets = ["data"] * ("data" in recorded) + sheets
    html = page.render(
        contents(results, experiments, tournaments, datasets, comparisons),
        browser_data(results, list(experiments.values())),
        captions,
    )
    write_text(html, outputs["report.html"])
    scores = [headline([finished[name] for name in selected if name in finished])]
    scores += (tournament_headline(results / name) for name in selected if name in tournaments)
    write_text("\n".join(filter(None, scores)), outputs["headline.txt"])
    return (
        f"{counted(len(experiments), 'experiment')} and {counted(len(tournaments), 'tournament')}"
    )
