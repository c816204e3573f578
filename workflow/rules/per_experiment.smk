"""What each experiment reads, and what it writes."""

from lidc_cad.settings import CohortSettings
from lidc_cad.sources.folders import file_checksum

ON_NODULES = [n for n in (*SETTINGS.selected, *SETTINGS.selected_tournaments) if n in SETTINGS.on_nodules]
COHORT_KEYS = set(CohortSettings.model_fields)
STUDY_KEYS = ("rating", "feature_table", "features", "region", "models")
SPLIT_KEYS = ("split", "validation", "hold_out", "folds")


def experiment(wildcards):
    """Give a job's experiment; for the audit's variants, with one setting switched."""
    chosen = SETTINGS.on_nodules[wildcards.experiment]
    return chosen.switched(wildcards.switched) if wildcards.get("switched") else chosen


def experiment_settings(*keys):
    """Pass only the settings that a stage reads, so that editing another does not rerun it."""
    return lambda wildcards: experiment(wildcards).model_dump(include=set(keys) or None)


def protocol_settings(wildcards):
    """Of the reports, only the uncertainty report needs anything more from the fits."""
    chosen = experiment(wildcards)
    if "uncertainty" in chosen.reports:
        return {**chosen.model_dump(), "reports": ["uncertainty"]}
    return chosen.model_dump(exclude={"reports", "coverage"})


def own_contents(name, key):
    """Fingerprint one of an experiment's or tournament's own files, if it has that."""
    key = SETTINGS.file_setting(name, key)
    return contents(key) if key in SETTINGS.input_paths else ""


def patient_lists(name):
    return own_contents(name, "cohort") + own_contents(name, "hold_out.patients")


def own_table(wildcards):
    return own_contents(wildcards.experiment, "feature_table")


def solids(wildcards):
    return expand(SOLIDS, region=experiment(wildcards).solid_regions)


def study(wildcards):
    """Give the inputs of a stage that fits models."""
    work = f"{WORK}/experiments/{wildcards.experiment}"
    return {
        "learners": f"{work}/learners.csv",
        "votes": f"{work}/votes.csv",
        "features": FEATURES[experiment(wildcards).mask],
        "solids": solids(wildcards),
        "when_compiled": f"{WORK}/trees.compiled",
    }


def download_needs():
    """Give just what decides which slices are needed, so that other edits download nothing."""
    needs = (
        {
            "cohort": each.model_dump(include=COHORT_KEYS),
            "solid": bool(each.solid_regions),
            "by_patient": "diagnosis_statistics" in each.reports,
        }
        for each in map(SETTINGS.on_nodules.get, ON_NODULES)
    )
    return [need for _, need in sorted({repr(need): need for need in needs}.items())]


def is_audited(name):
    return name == "paper" and SETTINGS.experiments[name].is_auditable


def protocol_threads(wildcards):
    """The audit runs the protocol three times, and side by side those keep more cores busy."""
    cores = workflow.resource_settings.cores or ALL_CORES
    return max(cores // 2, 1) if is_audited(wildcards.experiment) else ALL_CORES


def reports(name, applying=True, chosen=None):
    """Give an experiment's results but its record; or else those that other settings would give."""
    chosen = chosen or SETTINGS.experiments[name]
    applies = {
        "select_cohort": True,
        "evaluate": True,
        "save_models": True,
        "describe_cohort": True,
        "report_scores": True,
        "report_trees": any(model.is_tree for model in chosen.models),
        "report_diagnosis": chosen.rating == "malignancy",
        "report_leaderboard": "leaderboard" in chosen.reports,
        "report_uncertainty": "uncertainty" in chosen.reports,
        "report_diagnosis_statistics": "diagnosis_statistics" in chosen.reports,
        "report_learning_curve": "learning_curve" in chosen.reports,
        "report_agreement": "agreement" in chosen.reports,
        "report_stability": "stability" in chosen.reports or any(m.filters_features for m in chosen.models),
        "audit": name == "paper" and chosen.is_auditable,
    }
    outputs = (getattr(rules, each).output for each in applies if applies[each] == applying)
    return [str(path).replace("{experiment}", name) for output in outputs for path in output]


def experiment_outputs(name):
    return reports(name) + expand(rules.record_experiment.output, experiment=name)


def earlier_records(wildcards):
    """Find the finished experiments and tournaments that this run leaves alone."""
    ours = ("data", *SETTINGS.selected, *SETTINGS.selected_tournaments)
    found = (path for path in sorted(Path(RESULTS).glob("*/provenance.json")) if path.parent.name not in ours)
    return {path.as_posix(): file_checksum(path) for path in found}


def earlier_summaries(wildcards):
    summaries = (Path(path).with_name("summary.csv") for path in earlier_records(wildcards))
    return {path.as_posix(): file_checksum(path) for path in summaries if path.exists()}
