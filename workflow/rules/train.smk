LABELS = [
    f"{EXPERIMENT}/cohort.csv",
    *(f"{EXPERIMENT_WORK}/{name}.csv" for name in ("training_nodules", "votes", "flow")),
]
TRAINED = [
    f"{EXPERIMENT_WORK}/{name}"
    for name in ("predictions.npz", "external.npz", "fits.json", "diagnosed.npz", "switched_totals.csv")
]


rule labels:
    """Choose an experiment's nodules, and label each with its readers' distribution of ratings.

    The limits are in nodules/cohort.py, and the distributions in nodules/labels.py.
    """
    input:
        lambda job: data_of(job, experiment(job).dataset),
        features=lambda job: features_of(job, experiment(job).dataset),
    output:
        LABELS,
        f"{EXPERIMENT}/exclusions.csv",
    params:
        step=step("labels"),
        settings=lambda job: experiment(job).model_dump(include=COHORT_KEYS),
        contents=lambda job: patient_lists(job.name),
    threads: 1
    priority: 2
    log:
        f"{LOGS}/{{name}}/labels.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule train:
    """Split, fit, predict and score, for every repeat. No other rule fits an experiment's models.

    The splits are in papers/zinovev2012/protocol.py, the trees in models/belief_tree.py and c45.py,
    and AuCdt in evaluation/metrics.py.
    """
    input:
        LABELS,
        all_data_of,
        lambda job: DIAGNOSES * on_lidc(job),
    output:
        TRAINED,
        f"{EXPERIMENT}/predictions.csv",
        f"{EXPERIMENT}/predictions_all_repeats.csv.gz",
        directory(f"{EXPERIMENT}/models"),
    params:
        step=step("train"),
        settings=training_settings,
        is_audited=lambda job: "audit" in extras(job.name),
        seed=SETTINGS.seed,
        contents=lambda job: own_contents(job.name, "feature_table"),
    threads: ALL_CORES
    priority: 1
    log:
        f"{LOGS}/{{name}}/train.log",
    conda:
        ENVIRONMENT
    script:
        STEP
