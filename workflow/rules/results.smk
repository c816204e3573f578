TABLES, FIGURES, AUDIT = f"{EXPERIMENT}/tables", f"{EXPERIMENT}/figures", f"{EXPERIMENT}/audit"
# What each rule writes: "always", or for an experiment with that among its `extras`.
WRITES = {
    "summarise": {
        "always": [
            *tables(TABLES, "table1_setups", "table4_results", "proper_scores", "differences"),
            *tables(TABLES, "subgroups", "cohort", "cohort_flow"),
            *figures(FIGURES, "figure1_distributions", "figure2_outlines", "figure4_distance_curves"),
            *figures(FIGURES, "calibration", "cohort_flow"),
            *(f"{EXPERIMENT}/{name}" for name in ("scores.csv", "summary.csv", f"{PAGE}/summarise.json")),
        ],
        "trees": [
            *figures(FIGURES, "figure3_tree"),
            *(f"{EXPERIMENT}/rules.txt", f"{EXPERIMENT}/importances.csv", f"{EXPERIMENT_WORK}/trees.json"),
        ],
        "readable": tables(TABLES, "readable_cuts") + figures(FIGURES, "readable_tree"),
        "tuning": tables(TABLES, "tuning"),
        "leaf_example": tables(TABLES, "table2_leaf_example"),
        "outcome": tables(TABLES, "outcome") + figures(FIGURES, "outcome"),
        "external": figures(FIGURES, "external_calibration"),
        "shift": tables(TABLES, "shift"),
        "leaderboard": tables(TABLES, "leaderboard") + figures(FIGURES, "leaderboard"),
        "uncertainty": tables(TABLES, "conformal", "spread", "held_out_reader", "ceiling") + figures(FIGURES, "spread"),
        "learning_curve": tables(TABLES, "learning_curve") + figures(FIGURES, "learning_curve"),
        "agreement": tables(TABLES, "agreement") + figures(FIGURES, "agreement"),
        "stability": tables(TABLES, "stability"),
    },
    "diagnose": {
        "diagnosis": [
            *tables(TABLES, "table3_classes", "table5_against_model", "table6_against_diagnosis"),
            *tables(TABLES, "table7_against_radiologists"),
            *figures(FIGURES, "figure5_disagreements", "figure6_malignant", "figure7_benign_indeterminate"),
            *(f"{EXPERIMENT}/predictions_diagnosed.csv", f"{EXPERIMENT}/{PAGE}/diagnose.json"),
        ],
        "diagnosis_statistics": tables(TABLES, "diagnosis_auc", "diagnosis_claims") + figures(FIGURES, "diagnosis_roc"),
    },
    "audit": {
        "audit": [
            *tables(AUDIT, "paper", "bdt_against_tdt", "prior", "split", "mask", "training", "ties", "counts"),
            *tables(AUDIT, "leaf_sizes", "claims"),
            *figures(AUDIT, "paper", "leaf_sizes"),
            *(f"{EXPERIMENT}/audit.md", f"{EXPERIMENT}/{PAGE}/audit.json"),
        ],
    },
}


for rule_name, experiments, files in variants("summarise"):

    rule summarise:
        """Tables 1, 2 and 4, Figures 1 to 4, further scores, and the `reports` asked for."""
        name:
            rule_name
        input:
            LABELS + TRAINED,
            all_data_of,
            lambda job: notes("images") * on_lidc(job),
            slices=lambda job: shards("used_slices.json") if on_lidc(job) else [],
        output:
            files,
        wildcard_constraints:
            name=experiments,
        params:
            step=step("summarise"),
            settings=lambda job: experiment(job).model_dump(),
            seed=SETTINGS.seed,
        threads: HALF_THE_CORES
        log:
            f"{LOGS}/{{name}}/summarise.log",
        conda:
            ENVIRONMENT
        script:
            STEP


for rule_name, experiments, files in variants("diagnose"):

    rule diagnose:
        """Tables 3 and 5 to 7, and Figures 5 to 7: the model and the radiologists against the diagnosis."""
        name:
            rule_name
        input:
            DATASET + DIAGNOSES + TRAINED,
            FEATURES[MASKS[0]],
            slices=shards("used_slices.json"),
        output:
            files,
        wildcard_constraints:
            name=experiments,
        params:
            step=step("diagnose"),
            settings=lambda job: experiment(job).model_dump(),
            seed=SETTINGS.seed,
        threads: 1
        log:
            f"{LOGS}/{{name}}/diagnose.log",
        conda:
            ENVIRONMENT
        script:
            STEP


for rule_name, experiments, files in variants("audit"):

    rule audit:
        """Set this run beside the paper."""
        name:
            rule_name
        input:
            DIAGNOSES + LABELS + TRAINED,
        output:
            files,
        wildcard_constraints:
            name=experiments,
        params:
            step=step("audit"),
            settings=lambda job: experiment(job).model_dump(),
            seed=SETTINGS.seed,
        threads: 1
        log:
            f"{LOGS}/{{name}}/audit.log",
        conda:
            ENVIRONMENT
        script:
            STEP


rule record:
    """Mark an experiment as finished, with its settings, versions and checksums."""
    input:
        lambda job: experiment_results(job.name),
        sources=lambda job: [f"{folder_of(source)}/provenance.json" for source in experiment(job).sources],
    output:
        f"{EXPERIMENT}/provenance.json",
    params:
        step=step("record"),
        settings=lambda job: experiment(job).model_dump(),
        seed=SETTINGS.seed,
        own_files=lambda job: {key: str(path) for key, path in experiment(job).own_files.items()},
        obsolete=lambda job: obsolete_results(job.name),
    threads: 1
    log:
        f"{LOGS}/{{name}}/record.log",
    conda:
        ENVIRONMENT
    script:
        STEP
