"""Which tables and figures the report shows, and in what order."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from lidc_cad.core.names import PAGE
from lidc_cad.io.atomic import read_json
from lidc_cad.reporting.page import Sections

_IN_ORDER = ("tables/table*.md", "figures/figure*.png", "tables/*.md", "figures/*.png")
_NO_PARTS = (
    "Another version of lidc-cad made this. Run it again to see its tables and figures here."
)


def contents(
    results: Path,
    experiments: list[str],
    tournaments: list[str],
    sheets: list[str],
    comparisons: list[dict[str, Any]],
) -> tuple[Sections, Sections]:
    """Return the sections above the nodule browser, and those below. A part is shown only once.

    `sheets` are the folders of the data sets other than LIDC.
    """
    unshown = {part["path"]: part for part in comparisons}
    for folder in ("data", *sheets, *experiments, *tournaments):
        for file in (results / folder / PAGE).glob("[!.]*.json"):
            if (file.stem == "tournament") == (folder in tournaments):
                parts = ({**part, "path": f"{folder}/{part['path']}"} for part in read_json(file))
                unshown |= {part["path"]: part for part in parts}

    def take(folder: str, *patterns: str) -> list[dict[str, Any]]:
        wanted = (f"{folder}/{pattern}".lstrip("/") for pattern in patterns)
        paths = [path for each in wanted for path in sorted(unshown) if fnmatchcase(path, each)]
        return [unshown.pop(path) for path in dict.fromkeys(paths)]

    def section(folder: str, *patterns: str) -> list[dict[str, Any]]:
        return take(folder, *patterns) or [{"path": folder, "paragraphs": [_NO_PARTS]}]

    audit = take("paper", "audit.md", "audit/paper.png", "audit/paper.md")
    opening = {"The paper's results beside ours": audit}
    if len(experiments) > bool(audit):
        opening["All experiments"] = take("", "comparison.md", "differences.md") + [
            part | {"table": part["table"] | {"caption": f"{name}: {part['table']['caption']}"}}
            for name in experiments
            if name != "paper"
            for part in take(name, "tables/outcome.md", "tables/differences.md")
        ]
    if experiments:
        opening["Cohort flow"] = take(experiments[0], "figures/cohort_flow.png")

    rest = {
        f"Experiment {name}": section(
            name, "figures/cohort_flow.png", "tables/cohort*.md", *_IN_ORDER
        )
        for name in experiments
    }
    rest["Audit of the paper"] = take("paper", "audit/*.png", "audit/*.md")
    for name in tournaments:
        take(name, "tables/table2*")  # the summary holds it
        rest[f"Tournament {name}"] = section(
            name, "summary.md", "tables/table*", "tables/*", "figures/*"
        )
    rest["Readers and data"] = take(
        "data", "agreement.md", "figures/agreement.png", *_IN_ORDER, "*.md"
    )
    for folder in sheets:
        rest[f"Data set {Path(folder).name}"] = take(
            folder, "agreement.md", "readers.md", "figures/agreement.png", *_IN_ORDER, "*.md"
        )
    rest["Comparison"] = take("", "comparison.md")
    return {k: v for k, v in opening.items() if v}, {k: v for k, v in rest.items() if v}
