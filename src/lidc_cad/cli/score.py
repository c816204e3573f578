"""`lidc-cad score`: another model's predictions to the tables that our own get."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lidc_cad.cli.out_folder import check_apart
from lidc_cad.core.names import FIGURE, TABLE, by_name
from lidc_cad.core.records import Exclusion
from lidc_cad.core.scale import Scale
from lidc_cad.datasets.opening import is_a_run, open_dataset, source_of
from lidc_cad.datasets.prediction_files import PROBABILITY, read_predictions
from lidc_cad.errors import InputError
from lidc_cad.evaluation import comparisons, metrics
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.outside import as_two_sides, outside_scores, with_prior
from lidc_cad.evaluation.roc import odds_of_high
from lidc_cad.evaluation.subgroups import subgroup_scores
from lidc_cad.io.ledger import Ledger
from lidc_cad.io.tables import write_exclusions
from lidc_cad.nodules.cohort import labelled
from lidc_cad.reporting.calibration import calibration_figure
from lidc_cad.reporting.comparisons import differences_table, subgroups_table
from lidc_cad.reporting.score_tables import outside_table
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.earlier_outputs import adopt_earlier_outputs
from lidc_cad.results.finished import Finished, finished_in
from lidc_cad.runtime.messages import log_to
from lidc_cad.settings.cohort import NoduleSettings
from lidc_cad.settings.project import checked


def run(
    *,
    file: Path,
    out: Path,
    dataset: str | None,
    rating: str | None,
    results: Path | None,
    seed: int,
) -> None:
    names = [name + end for name in ("scores", "differences", "subgroups") for end in TABLE]
    files = [
        out / name for name in (*names, "exclusions.csv", *(f"calibration{end}" for end in FIGURE))
    ]
    check_apart(out, [file], files)
    ledger = Ledger(out)
    adopt_earlier_outputs(ledger, "score", out / "scores.csv", files)
    ledger.check(files)
    if results is None and is_a_run(Path("results"), dataset):
        results = Path("results")
    data = open_dataset(results, dataset, rating)
    chosen = checked(
        NoduleSettings, {"dataset": source_of(data)} | ({"rating": rating} if rating else {})
    )
    scale, rating = chosen.scale, chosen.rating
    nodules = labelled(data, scale).dropna(subset="p1")

    with log_to("lidc-cad"):
        rows, left_out = read_predictions(file, scale, data)
    reason = f"no {rating} rating on the scale"
    if is_one := PROBABILITY in rows:
        reason += f", or a median of {scale.middle_in_words}"
        rows = rows.rename(columns={"rest": "p1", PROBABILITY: "p2"})
        nodules, scale = as_two_sides(nodules, scale)
    is_rated = rows["nodule_id"].isin(nodules["nodule_id"])
    left_out += (Exclusion(item, reason) for item in rows["nodule_id"][~is_rated])
    if not is_rated.any():
        raise InputError(f"{file}: its nodules have {reason}.")
    rows = rows[is_rated]
    with_baseline = metrics.scored_nodules(with_prior(rows, nodules), nodules, scale)
    predictions = replace(with_baseline, table=with_baseline.table.head(len(rows)))

    bins = metrics.calibration(predictions)
    scores = outside_table(
        outside_scores(predictions, seed),
        metrics.calibration_errors(bins),
        f"a high {rating} against a low one" if is_one else rating,
    )
    totals = with_baseline.nodule_totals()
    bootstrap = Bootstrap(totals["patient_id"], seed)
    gaps = comparisons.model_differences(totals, bootstrap, "prior").to_dict("records")
    for rival in (finished_in(results) if results else {}).values():
        if rival.settings.question == chosen.question:
            lead = rival.settings.lead_nodule_model
            theirs = (
                _two_sided(rival, lead, nodules, scale) if is_one else rival.totals(lead, nodules)
            )
            gaps += _against(f"{rival.name}/{lead}", theirs, predictions.nodule_totals(), seed)
    differences = differences_table(
        pd.DataFrame(gaps, columns=comparisons.DIFFERENCE_COLUMNS), "Paired differences"
    )
    first, by_group = (
        min(rows["model"].unique(), key="prior".__eq__),
        subgroup_scores(totals, nodules, bootstrap),
    )

    with ledger.writing(files):
        writer = ResultWriter(by_name(files))
        writer.table("scores", scores)
        writer.table("differences", differences)
        writer.table("subgroups", subgroups_table(by_group, first, scale.proper_score))
        write_exclusions(left_out, out / "exclusions.csv")
        panels = {_name(*key): table for key, table in bins.items()}
        writer.figure("calibration", calibration_figure, panels, "Calibration")
        writer.close()
    print(scores.markdown(), differences.markdown(), sep="\n")
    print(f"The labels are {f'those in {results}' if results else 'from LIDC itself'}.", end=" ")
    print(f"Rows left out: {len(left_out)}. Everything is in {out}.")


def _two_sided(rival: Finished, model: str, nodules: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Score an experiment's model by its odds of a high rating, as one probability is scored."""
    own = rival.predictions.where(model=model).held_out
    odds = odds_of_high(own.predicted, own.scale)
    rows = own.table[["model", "subset", "nodule_id"]].astype(str).assign(p1=1 - odds, p2=odds)
    rows["is_fixed"] = (rows["subset"] == "validation") & rival.settings.has_fixed_validation
    scored = metrics.scored_nodules(
        rows[rows["nodule_id"].isin(nodules["nodule_id"])], nodules, scale
    )
    return scored.totals("is_fixed", "nodule_id", "patient_id")


def _against(rival: str, theirs: pd.DataFrame, totals: pd.DataFrame, seed: int) -> Iterator[dict]:
    """Compare each subset apart, as one of them may be the model's training data."""
    for (model, subset), ours in totals.groupby(["model", "subset"], sort=False):
        names = {"first": _name(model, subset), "second": rival}
        for row in comparisons.run_differences(ours.assign(is_fixed=False), theirs, seed):
            yield names | row


def _name(model: str, subset: str) -> str:
    return model if subset == "all" else f"{model}, {subset}"
