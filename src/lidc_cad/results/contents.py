"""Which tables and figures the report shows, and in which view."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from lidc_cad.core.names import LIDC, PAGE
from lidc_cad.evaluation.splits import VALIDATION
from lidc_cad.io.atomic import read_json
from lidc_cad.reporting.page import Subject
from lidc_cad.reporting.trees import SAVED
from lidc_cad.reporting.writer import Part
from lidc_cad.results import openings
from lidc_cad.results.finished import Finished
from lidc_cad.results.provenance import provenance_parts, settings_part

# Each tab's files, in order. A part goes to the first tab that names it, and the rest to "More".
_EXPERIMENT = {
    "Scores": "table4* tables/outcome* proper* tables/differences* leaderboard* figures/outcome* "
    "*calibration* figure4* figure1* subgroups* tuning* shift*",
    "Cohort": "figures/cohort_flow* cohort* table1* figure2*",
    "Trees": "readable_tree* readable_cuts* figure3* table2*",
    "Diagnosis": "table[3567]* figure[567]* diagnosis*",
    "Audit": "audit.md audit/paper.* audit/leaf_sizes.* audit/*",
}
_TOURNAMENT = {"Scores": "table2* table[13]* tables/* figures/*"}
_DATA = {
    "Readers": "agreement.md readers.md figures/agreement* verdicts* outline* stability*",
    "Data": "*",
}
_NO_PARTS = (
    "Another version of lidc-cad made this. Run it again to see its tables and figures here."
)


def contents(
    results: Path,
    experiments: Mapping[str, Finished],
    tournaments: Sequence[str],
    datasets: Sequence[str],
    comparisons: list[Part],
) -> list[Subject]:
    """Return the overview, and then every subject. `datasets` are their folders."""
    overview: list[Part] = []
    subjects = []
    for name, run in experiments.items():
        parts, opening = _parts(results, name), openings.of_experiment(run)
        claims = [parts.pop("audit/claims.md")] if "audit/claims.md" in parts else []
        overview[:0] = claims
        overview.append(opening | {"heading": f"Experiment {name}", "view": f"{name}/scores"})
        tabs = _sorted(parts, _EXPERIMENT)
        tabs["Scores"].insert(0, opening)
        tabs["Trees"][:0] = [_tree_links(run)] * bool(tabs["Trees"])
        tabs["Settings"] = [settings_part(run.settings), *provenance_parts(run.provenance)]
        subjects.append(Subject(name, name, f"Experiment {name}", tabs))
    for name in tournaments:
        parts = _parts(results, name, is_tournament=True)
        opening = {"paragraphs": parts.pop("summary.md", {}).get("paragraphs", [])}
        overview.append(opening | {"heading": f"Tournament {name}", "view": f"{name}/scores"})
        tabs = _sorted(parts, _TOURNAMENT)
        tabs["Scores"].insert(0, opening)
        tabs["Settings"] = provenance_parts(read_json(results / name / "provenance.json"))
        subjects.append(Subject(name, name, f"Tournament {name}", tabs))
    for folder in datasets:
        title = "Data set " + (LIDC.upper() if folder == "data" else Path(folder).name)
        tabs = _sorted(_parts(results, folder), _DATA)
        tabs["Settings"] = provenance_parts(read_json(results / folder / "provenance.json"))
        subjects.append(Subject(folder, title, title, tabs))

    subjects = [s._replace(tabs={k: v for k, v in s.tabs.items() if v}) for s in subjects]
    if len(experiments) > 1 or len(comparisons) > 1:  # `compare` can pair one experiment's models
        overview += comparisons
    if not overview:  # a run of data sets alone
        first = (f"{each.key}/{next(iter(each.tabs)).lower()}" for each in subjects)
        overview = [
            {"heading": s.title, "view": view} for s, view in zip(subjects, first, strict=True)
        ]
    return [Subject("", "Overview", "Overview", {"Overview": overview}), *subjects]


def _tree_links(run: Finished) -> Part:
    """Lead to each tree that is pictured here, as the nodule browser opens it."""
    links = {
        f"Open the whole of {model.name}, whose leaves lead to their nodules": {
            "view": "nodules",
            "experiment": run.name,
            "model": model.name,
            "fold": SAVED if model.type == "readable" else VALIDATION,
            "at": "tree",
        }
        for model in run.settings.models
        if model.is_tree and model.name in run.settings.nodule_models
    }
    return {"links": links}


def _parts(results: Path, folder: str, is_tournament: bool = False) -> dict[str, Part]:
    """Read a folder's parts, by their paths within it."""
    files = sorted((results / folder / PAGE).glob("[!.]*.json"))
    parts = (p for f in files if (f.stem == "tournament") == is_tournament for p in read_json(f))
    return {p["path"]: p | {"path": f"{folder}/{p['path']}", "folder": folder} for p in parts}


def _sorted(parts: dict[str, Part], layout: Mapping[str, str]) -> dict[str, list[Part]]:
    """Deal the parts to their tabs. A pattern may leave out the folder."""
    left = dict(sorted(parts.items(), key=lambda item: (item[0].endswith(".png"), item[0])))

    def take(pattern: str) -> list[Part]:
        named = (
            path
            for path in left
            if fnmatchcase(path, pattern) or fnmatchcase(path, f"[tf]*/{pattern}")
        )
        return [left.pop(path) for path in list(named)]

    tabs = {
        tab: [p for each in patterns.split() for p in take(each)]
        for tab, patterns in layout.items()
    }
    if not parts:
        tabs[next(iter(tabs))].append({"paragraphs": [_NO_PARTS]})
    return tabs | {"More": take("*")}
