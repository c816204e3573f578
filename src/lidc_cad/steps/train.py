"""Fit every model of an experiment: on each fold, without the diagnosed patients, and on all."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lidc_cad.core.names import Outputs
from lidc_cad.core.predictions import Predictions
from lidc_cad.core.scale import OUTCOME
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.evaluation.cross_validation import FoldModel, cross_validate, predict_external
from lidc_cad.evaluation.external import check_unseen, external_set
from lidc_cad.evaluation.fitting import cases_of, fit
from lidc_cad.evaluation.leaks import check_outcome_unseen, check_own_features
from lidc_cad.evaluation.learning_curve import learning_curve
from lidc_cad.evaluation.resampled_trees import resampled_trees
from lidc_cad.evaluation.splits import VALIDATION
from lidc_cad.evaluation.training_set import TrainingSet, feature_tables
from lidc_cad.io.tables import write_columns, write_csv
from lidc_cad.papers.zinovev2012 import protocol
from lidc_cad.papers.zinovev2012.diagnosis import predict_diagnosed
from lidc_cad.papers.zinovev2012.leaf_example import leaf_predictions
from lidc_cad.prediction.model_file import save_model
from lidc_cad.prediction.saved import saved_model, training_facts
from lidc_cad.results.experiment import Fits, StoredExperiment, write_fits
from lidc_cad.runtime.messages import counted
from lidc_cad.runtime.processes import in_processes
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.models import Model


def run(
    results: Path,
    name: str,
    settings: dict[str, Any],
    is_audited: bool,
    seed: int,
    threads: int,
    outputs: Outputs,
) -> str:
    stored = StoredExperiment(results, name, settings)
    dataset, experiment = stored.dataset, stored.settings
    tables = feature_tables(dataset, experiment, experiment.mask)
    data = stored.training_set(tables)
    check_own_features(data, experiment)
    if experiment.feature_table and OUTCOME in dataset.annotations:
        check_outcome_unseen(data, dataset.annotations, experiment)
    abroad = None
    if experiment.test_on:
        check_unseen(dataset, stored.training_nodules, stored.other_dataset)
        if isinstance(dataset, StoredSheet):
            dataset.check_same_outcome(stored.other_dataset)
        abroad = external_set(stored.other_dataset, experiment, data.feature_names)
    splits = protocol.splits(data, experiment, seed)
    leaf_example = leaf_predictions()  # first, as it loads the compiled code for all workers

    predictions, first_repeat = cross_validate(data, experiment, splits, seed, threads)
    curve = pd.DataFrame()
    if "learning_curve" in experiment.reports and (active := experiment.first("active")):
        curve = learning_curve(data, active, splits[0], seed, threads)
    readable = experiment.first("readable")
    resampled = resampled_trees(readable, data, seed, threads) if readable else []

    diagnosed = pd.DataFrame(columns=["nodule_id"])
    if "diagnosis" in experiment.extras:
        diagnosed = predict_diagnosed(dataset, tables, data, experiment.lead_model, seed, threads)
    write_columns(diagnosed, outputs["diagnosed.npz"])

    def switched(setting: str) -> tuple[TrainingSet, Experiment]:
        other = experiment.switched(setting)
        if other.mask == experiment.mask:
            return data, other
        return stored.training_set(feature_tables(dataset, other, other.mask)), other

    models, audited = experiment.models[1:], protocol.AUDITED_SETTINGS * is_audited
    facts = training_facts(experiment, stored.training_nodules, dataset, seed)
    finish = partial(_finish, facts, data, predictions, abroad, seed, outputs["models"])
    tasks: dict[tuple[str, str], Callable[[], Any]] = {}
    if not abroad:  # external predictions go in the same files, which must then wait for them
        tasks["write", "predictions"] = partial(
            _write_predictions, predictions, None, experiment, outputs
        )
    for key in audited:
        tasks["switch", key] = partial(_run_again, key, *switched(key), seed, max(threads // 2, 1))
    for model in experiment.models:
        tasks["save", model.name] = partial(finish, model)
    if is_audited:
        tasks["audit", "leaf sizes"] = partial(
            protocol.leaf_size_scores, data, experiment, splits[0], seed
        )
    done = dict(zip(tasks, in_processes(list(tasks.values()), threads, "finishing"), strict=True))
    totals = [done["switch", key] for key in audited]
    saved = {model.name: done["save", model.name] for model in experiment.models}
    fits = Fits(
        splits[0].tolist(),
        {
            name: [m.columns for fold, m in each.items() if fold != VALIDATION]
            for name, each in first_repeat.items()
        },
        {
            name: {fold: m.tree for fold, m in each.items() if m.tree}
            for name, each in first_repeat.items()
        },
        leaf_example,
        curve.to_dict("records"),
        {name: model.tree for name, (model, _) in saved.items() if model.tree},
        resampled,
        [
            {"model": name, "fit": fold, **trial._asdict()}
            for name, each in first_repeat.items()
            for fold, model in (*each.items(), ("saved", saved[name][0]))
            for trial in model.trials
            if fold != VALIDATION
        ],
        done.get(("audit", "leaf sizes"), []),
    )
    write_fits(fits, outputs["fits.json"])
    if abroad:
        by_model = {name: shares for name, (_, shares) in saved.items()}
        external = predict_external(abroad, experiment, by_model)
        _write_predictions(predictions, external, experiment, outputs)
    write_csv(
        pd.concat([pd.DataFrame(columns=["switched"]), *totals]), outputs["switched_totals.csv"]
    )
    return (
        f"{counted(len(models), 'model')} on {counted(experiment.repeats, 'repeat')} of "
        f"{experiment.folds} folds{', and twice more for the audit' * is_audited}"
    )


def warm_up() -> None:
    leaf_predictions()


def _run_again(
    setting: str, data: TrainingSet, experiment: Experiment, seed: int, threads: int
) -> pd.DataFrame:
    """Cross-validate with one `setting` switched, for the audit."""
    splits = protocol.splits(data, experiment, seed)
    predictions, _ = cross_validate(data, experiment, splits, seed, threads, cv_only=True)
    return predictions.patient_totals().assign(switched=setting)


def _write_predictions(
    predictions: Predictions, external: Predictions | None, experiment: Experiment, outputs: Outputs
) -> None:
    write_columns(predictions.table, outputs["predictions.npz"])
    write_columns(external.table if external else pd.DataFrame(), outputs["external.npz"])
    rows = predictions.held_out.table
    rows = pd.concat([rows, external.table]) if external else rows
    columns = ["nodule_id", "model", "subset", "fold", *predictions.scale.columns]
    write_csv(rows.query("repeat == 1 and case == 'nodule'")[columns], outputs["predictions.csv"])
    sets = ["conformal_threshold"] * ("uncertainty" in experiment.reports)
    columns = ["repeat", "case", "annotation_id", *columns, *sets]
    write_csv(rows[columns], outputs["predictions_all_repeats.csv.gz"])


def _finish(
    facts: dict[str, Any],
    data: TrainingSet,
    predictions: Predictions,
    abroad: TrainingSet | None,
    seed: int,
    folder: Path,
    model: Model,
) -> tuple[FoldModel, np.ndarray]:
    """Fit a model on the whole cohort, and save it. Also return its shares for external cases."""
    fitted = fit(model, data, np.ones(len(data.scored), bool), seed)
    if model.type != "prior":
        out_of_fold = predictions.where(model=model.name, repeat=1, subset="cv")
        about = facts | {"settings": model.model_dump()}
        save_model(saved_model(fitted, data, out_of_fold, about), folder / f"{model.name}.npz")
    kept = FoldModel.of(fitted, with_tree=model.type == "readable")
    X = cases_of(model, abroad).X if abroad else np.empty(0)
    return kept, fitted.predict(X) if len(X) else np.empty((0, fitted.levels))
