"""The sentences that open an experiment: what was predicted, on what, and what won."""

from collections.abc import Iterator

import pandas as pd

from lidc_cad.core.names import LIDC
from lidc_cad.core.scale import OUTCOME
from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.io.tables import read_csv
from lidc_cad.reporting.table import METRIC_NAMES, number
from lidc_cad.reporting.writer import Part
from lidc_cad.results.finished import Finished
from lidc_cad.runtime.messages import counted
from lidc_cad.settings.cohort import name_of
from lidc_cad.settings.model_types import MODEL_TYPES


def of_experiment(run: Finished) -> Part:
    return {"paragraphs": [_question(run), " ".join([_winner(run), *_elsewhere(run)])]}


def _question(run: Finished) -> str:
    settings, cohort = run.settings, run.cohort
    readers, source = (
        ("radiologists", "LIDC") if settings.dataset == LIDC else ("readers", settings.dataset_name)
    )
    target = f"the {readers}' {settings.rating.replace('_', ' ')} ratings, not a diagnosis"
    if settings.rating == OUTCOME:
        target = "the outcome, {1} against {0}".format(*settings.scale.labels)
    release = "'s first release" * (settings.cohort == "first_release")
    patients = counted(cohort["patient_id"].nunique(), "patient")
    leak = " It is split by nodule, so a patient can be on both sides." * (
        settings.split == "nodule"
    )
    nodules = counted(len(cohort), "nodule")
    return f"Predicts {target}, on {nodules} of {patients} in {source}{release}.{leak}"


def _winner(run: Finished) -> str:
    """Name the best model in cross-validation, and say whether its leads are clear."""
    metric, own = run.settings.scale.proper_score, run.predictions.where(subset="cv", case="nodule")
    totals = {
        str(k): v for k, v in own.totals("model", "patient_id").groupby("model", observed=True)
    }
    means = pd.Series({name: rows[metric].sum() / rows["n"].sum() for name, rows in totals.items()})
    ranked = list(means.drop("prior").sort_values(kind="stable").index)
    if not ranked:
        return "None of its models predicts a nodule's distribution of ratings."
    bootstrap = Bootstrap(totals["prior"]["patient_id"], run.provenance["settings"]["seed"])

    def against(other: str) -> str:
        gap, _ = bootstrap.difference(totals[ranked[0]], totals[other], metric)
        verdict = (
            "beats" if gap.high < 0 else "is worse than" if gap.low > 0 else "is not shown to beat"
        )
        rival = (
            "the prior, which ignores the image" if other == "prior" else f"the next best, {other}"
        )
        return f"It {verdict} {rival} ({number(means[other], metric)})."

    kinds = {model.name: f" ({MODEL_TYPES[model.type].title})" for model in run.settings.models}
    lead, score = ranked[0], number(means[ranked[0]], metric)
    best = (
        f"The {'best model' if ranked[1:] else 'model of nodules'} is {lead}{kinds.get(lead, '')}. "
        f"Its {METRIC_NAMES[metric]} in cross-validation is {score}, where lower is better."
    )
    shown = run.settings.lead_nodule_model
    aside = [f"Where a table or figure has one model, it is {shown}."] * (shown != lead)
    return " ".join([best, *map(against, ["prior", *ranked[1:2]]), *aside])


def _elsewhere(run: Finished) -> Iterator[str]:
    """Give the lead model's score on each fixed test set."""
    settings, metric = run.settings, run.settings.scale.proper_score
    scores = read_csv(run.folder / "scores.csv").set_index(["subset", "model"])[metric]
    places = {"validation": "On the held-out patients"} if settings.has_fixed_validation else {}
    places |= {"external": f"Tested on {name_of(settings.test_on)}"} if settings.test_on else {}
    for subset, place in places.items():
        if (subset, lead := settings.lead_nodule_model) in scores:
            ours, prior = (number(scores[subset, model], metric) for model in (lead, "prior"))
            yield f"{place}, {lead} scores {ours}, and the prior {prior}."
