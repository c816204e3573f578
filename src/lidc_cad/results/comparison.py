"""Every finished experiment in one table, and their paired differences in another."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from lidc_cad.core.names import LIDC
from lidc_cad.evaluation.comparisons import DIFFERENCE_COLUMNS, run_differences
from lidc_cad.io.tables import read_csv
from lidc_cad.reporting.comparisons import differences_table
from lidc_cad.reporting.score_tables import (
    annotations_note,
    comparison_table,
    feature_set_name,
    held_out_scores,
    shown_scores,
)
from lidc_cad.reporting.table import METRIC_NAMES, Table, estimate_names, once, with_interval
from lidc_cad.results.experiment import StoredExperiment
from lidc_cad.results.finished import Finished
from lidc_cad.results.provenance import file_name
from lidc_cad.runtime.messages import log
from lidc_cad.settings.cohort import name_of


def all_experiments(runs: Mapping[str, Finished], for_sharing: bool = False) -> Table:
    """With `for_sharing`, files are named without their folders."""
    # An experiment stored by an earlier version has no columns for these, and had their defaults.
    defaults = {"filters": "", "hold_out": "", "threes": "drop", "dataset": LIDC, "test_on": ""}
    summaries = (read_csv(run.folder / "summary.csv") for run in runs.values())
    rows = pd.concat(summaries, ignore_index=True).fillna(defaults)
    for column in rows.columns.intersection(["cohort", "feature_table"]) if for_sharing else ():
        rows[column] = rows[column].map(file_name)
    return comparison_table(rows)


def all_differences(
    runs: Mapping[str, Finished], pairs: Sequence[tuple[str, str]] | None, seed: int
) -> Table:
    """Compare these pairs or, without any, the lead models of every two experiments on a rating."""
    pairs = pairs or [
        (first, second)
        for first, second in combinations(runs, 2)
        if runs[first].settings.question == runs[second].settings.question
    ]
    rows = [row for pair in pairs for row in _differences(runs, pair, seed)]
    found = pd.DataFrame(rows, columns=DIFFERENCE_COLUMNS)
    return differences_table(found, "Paired differences between experiments")


def headline(runs: Sequence[Finished]) -> str:
    """Write the experiments' cross-validation scores as plain text, for the console."""
    if not runs:
        return ""
    rows = pd.concat((read_csv(run.folder / "summary.csv") for run in runs), ignore_index=True)
    rows = rows[rows["subset"] != "validation"]
    shown = shown_scores(rows, ["aucdt", "accuracy", "rps"])
    is_external = (rows["subset"] == "external").any()
    shown = shown if is_external else shown.drop(columns="Subset")
    shown.insert(0, "Experiment", once(rows[["experiment"]])["experiment"])
    shown = shown.rename(columns={"AuCdt": "AuCdt, %", "Accuracy": "Accuracy, %"})
    body = tabulate(**Table("", rows, shown).cells(), tablefmt="simple")
    title = f"Cross-validation{' and external' * int(is_external)} scores, with 95% intervals:"
    parts = title, body, annotations_note(rows).strip()
    return "\n\n".join(filter(None, parts)) + "\n"


def tournament_headline(folder: Path) -> str:
    rows = read_csv(folder / "tables/table2_unbalanced.csv")
    areas = with_interval(rows.rename(columns={"auc_mean": "auc"}), "auc")
    shown = pd.DataFrame({"Model": rows["model"], "AUC": areas})
    body = tabulate(**Table("", rows, shown).cells(), tablefmt="simple")
    return f"Held-out AUC in the tournament {folder.name}, with 95% intervals:\n\n{body}\n"


def summary_rows(
    run: StoredExperiment, scores: pd.DataFrame, seed: int, data_digest: str
) -> pd.DataFrame:
    """Return an experiment's rows of the comparison: its settings beside each model's scores."""
    experiment, listed = run.settings, not isinstance(run.settings.cohort, str)
    described = {
        "experiment": run.name,
        **experiment.model_dump(exclude={"models", "reports", "coverage"}),
        "cohort": f"{len(experiment.cohort)} listed patients" if listed else experiment.cohort,
        "dataset": experiment.dataset_name,
        "test_on": experiment.test_on and name_of(experiment.test_on),
        "filters": str(experiment.filters),
        "hold_out": str(experiment.hold_out),
        "validation": "" if experiment.hold_out.conditions else experiment.validation,
        "features": feature_set_name(experiment.features),
        "seed": seed,
        "data": data_digest,
    }
    subsets = ["cv", "validation"] if experiment.hold_out.conditions else ["cv"]
    rows = held_out_scores(scores[scores["subset"].isin([*subsets, "external"])])
    rows = rows[["model", "case", "subset", *estimate_names(*METRIC_NAMES)]]
    rows = rows.map(lambda value: float(f"{value:.6g}") if isinstance(value, float) else value)
    own = {
        m.name: m.model_dump_json(exclude={"name"}, exclude_none=True) for m in experiment.models
    }
    first = run.predictions.where(model="prior", repeat=1).table
    sizes = {subset: (first["subset"] == subset).sum() for subset in ("cv", "validation")}
    if experiment.external_scale:
        sizes["external"] = run.rated_external.table["nodule_id"].nunique()
    counts = rows["subset"].map(sizes)
    table = pd.DataFrame({**described, "nodules": counts}).join(rows)
    return table.assign(model_settings=rows["model"].map(own).fillna(""))


def _differences(runs: Mapping[str, Finished], pair: tuple[str, str], seed: int) -> Iterator[dict]:
    sides = []
    for key in pair:
        name, _, model = key.partition("/")
        if name not in runs or model not in ("", *runs[name].settings.nodule_models):
            log.warning("WARNING: %s and %s are not compared, as %s has not been run", *pair, key)
            return
        sides.append((runs[name], model or runs[name].settings.lead_nodule_model))
    (one, first), (other, second) = sides
    names = {"first": f"{one.name}/{first}", "second": f"{other.name}/{second}"}
    rows = list(
        run_differences(one.totals(first, other.cohort), other.totals(second, one.cohort), seed)
    )
    if not rows:
        log.info("%s and %s share no nodule with the same label", *names.values())
    yield from (names | row for row in rows)
