rule compile_trees:
    """Compile the tree engine once, before the jobs that use it start side by side."""
    output:
        marker=f"{WORK}/trees.compiled",
    params:
        stage=stage("compile_trees"),
    threads: 1
    log:
        f"{LOGS}/compile_trees.log",
    conda:
        ENVIRONMENT
    script:
        STAGE


rule select_cohort:
    """Choose an experiment's nodules and label them."""
    input:
        scans=f"{DATA}/scans.csv",
        annotations=f"{DATA}/annotations.csv",
        nodules=f"{DATA}/nodules.csv",
        features=f"{DATA}/features.csv",
    output:
        cohort=f"{EXPERIMENT}/cohort.csv",
        exclusions=f"{EXPERIMENT}/exclusions.csv",
        votes=f"{WORK}/experiments/{{experiment}}/votes.csv",
        flow=f"{WORK}/experiments/{{experiment}}/flow.csv",
    params:
        stage=stage("select_cohort"),
        settings=experiment_settings(*CohortSettings.model_fields),
        when_contents=lambda job: cohort_contents(job.experiment),
    threads: 1
    log:
        f"{LOGS}/{{experiment}}/select_cohort.log",
    conda:
        ENVIRONMENT
    script:
        STAGE


rule evaluate:
    """Split, fit and predict, for every repeat."""
    input:
        cohort=rules.select_cohort.output.cohort,
        votes=rules.select_cohort.output.votes,
        features=experiment_features,
        when_compiled=rules.compile_trees.output.marker,
    output:
        first_repeat=f"{EXPERIMENT}/predictions.csv",
        all_repeats=f"{EXPERIMENT}/predictions_all_repeats.csv.gz",
        totals=f"{WORK}/experiments/{{experiment}}/totals.csv",
    params:
        stage=stage("evaluate"),
        settings=experiment_settings(),
        seed=SETTINGS.seed,
    threads: ALL_CORES
    log:
        f"{LOGS}/{{experiment}}/evaluate.log",
    conda:
        ENVIRONMENT
    script:
        STAGE
