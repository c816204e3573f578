from lidc_cad.papers.wichard2008 import files as wichard

TOURNAMENT = [
    *tables(TABLES, *wichard.TOURNAMENT_TABLES),
    *figures(FIGURES, *wichard.TOURNAMENT_FIGURES),
    *(f"{EXPERIMENT}/{name}" for name in (*wichard.TOURNAMENT_FILES, wichard.TOURNAMENT_PAGE)),
]


rule tournament:
    """Hold a tournament on a data set's nodules, or on a user's table."""
    input:
        lambda job: all_data_of(job) if job.name in SETTINGS.on_nodules else CLAIM,
    output:
        TOURNAMENT,
    wildcard_constraints:
        name="|".join(SETTINGS.tournaments) or "(?!)",
    params:
        step=step("tournament"),
        settings=lambda job: SETTINGS.tournaments[job.name].model_dump(),
        seed=SETTINGS.seed,
        contents=lambda job: own_contents(job.name, "table", "cohort", "feature_table"),
    threads: ALL_CORES
    log:
        f"{LOGS}/{{name}}/tournament.log",
    conda:
        ENVIRONMENT
    script:
        STEP
