"""Holding a tournament on any cases, and writing its folder."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from lidc_cad.core.names import Outputs
from lidc_cad.core.records import Exclusion
from lidc_cad.io.atomic import write_json
from lidc_cad.io.folders import file_checksum
from lidc_cad.io.tables import write_csv, write_exclusions
from lidc_cad.papers.wichard2008 import figures, protocol, tables
from lidc_cad.papers.wichard2008.protocol import TRAININGS, Entry
from lidc_cad.papers.wichard2008.scores import score_models
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.runtime.installed import versions
from lidc_cad.runtime.messages import counted, log
from lidc_cad.runtime.processes import in_processes
from lidc_cad.settings.tournament import Protocol


def hold_tournament(
    entry: Entry, settings: Protocol, seed: int, threads: int, outputs: Outputs
) -> tuple[str, str]:
    """Return the table of held-out scores as Markdown, and the verdict."""
    cases, (negative, positive) = entry.cases, entry.cases.classes
    protocol.check_enough(cases)
    about = (
        f"{len(cases.positive):,} cases: {cases.positive.sum():,} {positive!r} (positive) and "
        f"{(~cases.positive).sum():,} {negative!r}. {entry.about}"
    )
    log.info("%s", about)

    runs = [(repeat, name) for name in TRAININGS for repeat in range(1, settings.repeats + 1)]
    tasks = [partial(protocol.play, cases, settings, seed, *run) for run in runs]
    results = in_processes(tasks, threads, f"{len(tasks)} tournaments")
    predictions, rounds = (
        pd.concat(parts, ignore_index=True) for parts in zip(*results, strict=True)
    )
    played = predictions.groupby(["training", "model"])["repeat"].transform("nunique")
    predictions = predictions[played == settings.repeats]
    parts = dict(iter(predictions.groupby("training", sort=False)))
    scoring = [partial(score_models, part, seed) for part in parts.values()]
    scores = pd.concat(
        in_processes(scoring, threads, "scoring"), keys=parts, names=["training", None]
    )
    scores = scores.reset_index("training").reset_index(drop=True)

    method = (
        f"{counted(settings.repeats, 'repeat')} with {settings.validation:.0%} held out, and "
        f"{counted(settings.rounds, 'round')} in each. {about}"
    )
    headline, verdict = tables.measures_table(scores, "unbalanced", method), tables.verdict(scores)
    winners, writer = tables.winners_table(rounds), ResultWriter(outputs)
    outputs["provenance.json"].unlink(missing_ok=True)
    summary = f"{headline.markdown()}\n{verdict}\n"
    writer.text("summary", summary, paragraphs=[about, f"{tables.winner(scores)} {verdict}"])
    writer.table("table1_confusion", tables.confusion_table(scores, cases.classes))
    writer.table("table2_unbalanced", headline)
    writer.table("table3_balanced", tables.measures_table(scores, "balanced", method))
    writer.table("against_logistic", tables.against_reference_table(scores))
    writer.table("winners", winners)
    first_training, _ = protocol.split(cases, settings.validation, seed, repeat=1)
    writer.figure("scatter_matrix", figures.scatter_matrix, cases)
    writer.figure("roc", figures.roc_figure, predictions, scores)
    writer.figure("classes", figures.winners_figure, winners.data, scores)
    writer.figure("tree", figures.drawn_tree, cases, first_training)
    writer.close(threads)

    write_csv(predictions, outputs["predictions.csv.gz"])
    write_csv(rounds, outputs["rounds.csv"], "%.6g")
    write_exclusions(
        [*entry.left_out, *_unfitted(predictions, settings)], outputs["exclusions.csv"]
    )
    record = {
        "settings": {"seed": seed, "tournament": settings.model_dump()},
        "features": list(cases.values),
        "sha256": {key: file_checksum(path) for key, path in entry.files.items()},
        "versions": versions(),
    }
    write_json(record, outputs["provenance.json"])
    return headline.markdown(), verdict


def _unfitted(predictions: pd.DataFrame, settings: Protocol) -> Iterator[Exclusion]:
    reason = "it cannot be fitted, as with more features than cases"
    for name in TRAININGS:
        whole = predictions["model"][predictions["training"] == name]
        for model in sorted(set(settings.models) - set(whole)):
            log.warning("WARNING: %s is left out of the %s scores: %s", model, name, reason)
            yield Exclusion(f"model {model}, {name}", reason)
