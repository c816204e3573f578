"""The checked settings, the folders, and the helpers that the rules share."""

import sys
from contextlib import contextmanager

from lidc_cad.errors import InputError
from lidc_cad.settings import CohortSettings, load_settings
from lidc_cad.sources.config_files import check_unique_keys
from lidc_cad.sources.folders import file_checksum
from lidc_cad.stages.code_version import PACKAGE, code_version


@contextmanager
def stopping_on_bad_input():
    try:
        yield
    except InputError as error:
        sys.exit(f"lidc-cad: ERROR in the config:\n{error}")


with stopping_on_bad_input():
    for path in map(Path, workflow.configfiles):
        if path.suffix != ".json":
            check_unique_keys(path)
    SETTINGS = load_settings(config)

RESULTS = SETTINGS.results
DATA = f"{RESULTS}/data"
WORK = f"{RESULTS}/.work"
LOGS = f"{RESULTS}/logs"
EXPERIMENT = f"{RESULTS}/{{experiment}}"

FEATURES = {
    "with_outline": f"{DATA}/features.csv",
    "inside_outline": f"{DATA}/features_inside_outline.csv",
}
ENVIRONMENT = "../../environment.yml"
STAGE = "../scripts/stage.py"
ALL_CORES = 64  # Snakemake lowers this to --cores


wildcard_constraints:
    experiment="|".join(SETTINGS.experiments),


def stage(name):
    """Name a rule's module in lidc_cad.stages. Editing its code changes this param."""
    return {"name": name, "code": code_version(name), "results": RESULTS}


def text(value):
    """Pass a user's text as a param without its braces being taken for wildcards."""
    return lambda wildcards: value


def table(stem):
    return multiext(stem, ".csv", ".md", ".tex")


def figure(stem):
    return multiext(stem, ".png", ".pdf")


def experiment(wildcards):
    """Give a job's experiment; for the audit's variants, with one setting switched."""
    chosen = SETTINGS.experiments[wildcards.experiment]
    return chosen.switched(wildcards.switched) if wildcards.get("switched") else chosen


def experiment_settings(*keys):
    """Pass only the settings that a stage reads, so that editing another does not rerun it."""
    return lambda wildcards: experiment(wildcards).model_dump(include=set(keys) or None)


def cohort_contents(name):
    key = f"experiments.{name}.cohort"
    return contents(key) if key in SETTINGS.input_paths else ""


def distinct_cohorts():
    """Give what decides which slices are needed, so that other edits download nothing."""
    chosen = (SETTINGS.experiments[name] for name in SETTINGS.selected)
    cohorts = (each.model_dump(include=set(CohortSettings.model_fields)) for each in chosen)
    return [cohort for _, cohort in sorted({repr(cohort): cohort for cohort in cohorts}.items())]


def experiment_features(wildcards):
    return FEATURES[experiment(wildcards).mask]


def optional_reports(name):
    """Give the outputs that this experiment has, and those that only other settings would give."""
    chosen = SETTINGS.experiments[name]
    wanted, obsolete = [], []
    diagnosis = expand(rules.report_diagnosis.output, experiment=name)
    (wanted if chosen.rating == "malignancy" else obsolete).extend(diagnosis)
    if name == "paper":
        (wanted if chosen.is_auditable else obsolete).extend(expand(rules.audit.output, experiment=name))
    return wanted, obsolete


def reports(name):
    """Give every result of an experiment but its record."""
    stages = (rules.select_cohort, rules.evaluate, rules.describe_cohort, rules.report_scores, rules.report_trees)
    always = [path for each in stages for path in expand(each.output, experiment=name)]
    return always + optional_reports(name)[0]


def experiment_outputs(name):
    return reports(name) + expand(rules.record_experiment.output, experiment=name)


def earlier_summaries(wildcards):
    """Find the finished experiments that this run leaves alone."""
    found = sorted(Path(RESULTS).glob("*/provenance.json"))
    summaries = (path.with_name("summary.csv") for path in found)
    others = (path for path in summaries if path.parent.name not in SETTINGS.selected)
    return {path.as_posix(): file_checksum(path) for path in others if path.exists()}
