"""`lidc-cad score`: another model's predictions to the tables that our own get."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.evaluation import comparisons
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.outside import outside_scores, with_prior
from lidc_cad.evaluation.subgroups import subgroup_scores
from lidc_cad.formats import FIGURE, TABLE
from lidc_cad.nodules.cohort import labelled
from lidc_cad.ratings import SCALES
from lidc_cad.reporting.comparisons import differences_table, subgroups_table
from lidc_cad.reporting.score_figures import calibration_figure
from lidc_cad.reporting.score_tables import outside_table
from lidc_cad.sources.ledger import Ledger
from lidc_cad.sources.predictions import read_predictions
from lidc_cad.sources.records import Exclusion
from lidc_cad.stages.collection import read_collection
from lidc_cad.stages.earlier_outputs import take_up_command
from lidc_cad.stages.figures import write_figure
from lidc_cad.stages.files import check_apart, named, write_exclusions, write_table
from lidc_cad.stages.finished import Finished, finished_in


def run(*, file: Path, out: Path, rating: str, results: Path | None, seed: int) -> None:
    tables = {name: named(out / name, TABLE) for name in ("scores", "differences", "subgroups")}
    exclusions, figure = out / "exclusions.csv", named(out / "calibration", FIGURE)
    outputs = [*(path for paths in tables.values() for path in paths), exclusions, *figure]
    check_apart(out, [file], outputs)
    ledger = Ledger(out)
    take_up_command(ledger, "score", out / "scores.csv", outputs)
    ledger.check(outputs)
    if results is None and Path("results/data/verdicts.csv").exists():
        results = Path("results")
    source = read_collection(results)
    nodules = labelled(source.nodules, source.scans, source.annotations, rating).dropna(subset="p1")
    predictions, left_out = read_predictions(file, rating, source.nodules["nodule_id"])
    is_rated = predictions["nodule_id"].isin(nodules["nodule_id"])
    reason = f"no {rating} rating on the scale"
    left_out += (Exclusion(item, reason) for item in predictions["nodule_id"][~is_rated])
    if not is_rated.any():
        raise InputError(f"{file}: its nodules have {reason}.")
    predictions = predictions[is_rated]

    bins = comparisons.calibration(predictions, nodules)
    errors = comparisons.calibration_errors(bins)
    scores = outside_table(outside_scores(predictions, nodules, rating, seed), errors, rating)
    with_baseline = comparisons.scored(with_prior(predictions, nodules), nodules, rating)
    bootstrap = Bootstrap(with_baseline["patient_id"], seed)
    totals = comparisons.nodule_totals(with_baseline, "model", "subset")
    gaps = comparisons.model_differences(totals, bootstrap, "prior").to_dict("records")
    for rival in (finished_in(results) if results else {}).values():
        gaps += _against(
            rival, totals[totals["model"].isin(predictions["model"])], nodules, rating, seed
        )
    differences = differences_table(
        pd.DataFrame(gaps, columns=comparisons.DIFFERENCE_COLUMNS), "Paired differences"
    )

    first = min(predictions["model"].unique(), key="prior".__eq__)
    by_group = subgroup_scores(totals, nodules, bootstrap)
    subgroups = subgroups_table(by_group, first, SCALES[rating].proper_score)
    panels = {_name(*key): table for key, table in bins.items()}
    with ledger.writing(outputs):
        write_table(scores, tables["scores"])
        write_table(differences, tables["differences"])
        write_table(subgroups, tables["subgroups"])
        write_exclusions(left_out, exclusions)
        write_figure(calibration_figure(panels, "Calibration"), figure)
    print(scores.markdown(), differences.markdown(), sep="\n")
    print(f"The labels are {f'those in {results}' if results else 'from LIDC itself'}.", end=" ")
    print(f"Rows left out: {len(left_out)}. Everything is in {out}.")


def _against(
    rival: Finished, totals: pd.DataFrame, nodules: pd.DataFrame, rating: str, seed: int
) -> Iterator[dict]:
    """Compare each subset apart, as one of them may be the model's training data."""
    if rival.experiment.rating != rating:
        return
    lead = rival.experiment.lead_nodule_model
    theirs = rival.totals(lead, nodules)
    for (model, subset), ours in totals.groupby(["model", "subset"], sort=False):
        names = {"first": _name(model, subset), "second": f"{rival.folder.name}/{lead}"}
        for row in comparisons.run_differences(ours.assign(is_fixed=False), theirs, seed):
            yield names | row


def _name(model: str, subset: str) -> str:
    return model if subset == "all" else f"{model}, {subset}"
