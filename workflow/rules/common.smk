"""The checked settings, the folders, and the helpers that the rules share."""

import sys
import time

from lidc_cad.errors import InputError
from lidc_cad.settings import CohortSettings, load_settings
from lidc_cad.sources.folders import file_checksum, listing_fingerprint
from lidc_cad.stages.code_version import PACKAGE, code_version

try:
    SETTINGS = load_settings(config)
    # What each source holds now. As a param, it reruns a stage when a file is added or changed.
    BUNDLE = listing_fingerprint(PACKAGE / "bundle")
    CONTENTS = {key: listing_fingerprint(path) for key, path in SETTINGS.input_paths.items()}
except InputError as error:
    sys.exit(f"lidc-cad: ERROR in the config:\n{error}")

STARTED = time.time()
RESULTS = SETTINGS.results
DATA = f"{RESULTS}/data"
WORK = f"{RESULTS}/.work"
LOGS = f"{RESULTS}/logs"
EXPERIMENT = f"{RESULTS}/{{experiment}}"

HAS_IMAGES = SETTINGS.images != "bundled"
SLICES = [f"{WORK}/slices.csv"] if HAS_IMAGES else []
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
    return {"name": name, "code": code_version(name)}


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


def announce_route():
    images = f"measured on {SETTINGS.images}" if HAS_IMAGES else "bundled (no images are read)"
    logger.info(
        f"Annotations: {SETTINGS.annotations}. Features: {images}. Diagnosis: {SETTINGS.diagnosis}."
    )
    if "paper" in SETTINGS.selected and not SETTINGS.experiments["paper"].is_auditable:
        logger.info("No audit: it needs `paper` to predict malignancy with tdt and bdt.")


def repeat_errors():
    """End the output with the cause, which Snakemake's own report would scroll away."""
    for path in sorted(Path(LOGS).rglob("*.log")):
        if path.stat().st_mtime >= STARTED:
            for line in path.read_text(encoding="utf-8").splitlines():
                if ": ERROR: " in line:
                    print(line, file=sys.stderr)
