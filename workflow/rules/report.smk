DATA_FILES = [CLAIM, *downloaded("annotations"), *downloaded("diagnosis"), *map(str, [*rules.ingest.output, *DIAGNOSES, *rules.features.output, *DESCRIBED])]
LIDC_RESULTS = DATA_FILES + DOWNLOADED_SLICES * FROM_IDC


rule report:
    """Compare every finished experiment, and gather all results into one page."""
    input:
        finished_outputs,
    output:
        f"{RESULTS}/report.html",
        f"{WORK}/headline.txt",
        tables(RESULTS, "comparison", "differences") if SETTINGS.selected else [],
    params:
        step=step("report"),
        selected=SETTINGS.selected + SETTINGS.selected_tournaments,
        pairs=text(SETTINGS.compare),
        seed=SETTINGS.seed,
        captions=captions,
        earlier=earlier_records,
        assets=listing_fingerprint(PACKAGE / "reporting/assets"),
    threads: 1
    log:
        f"{LOGS}/report.log",
    conda:
        ENVIRONMENT
    script:
        STEP


if {"annotations", "images", "diagnosis"} <= SETTINGS.input_paths.keys():

    rule bundle:
        """Pack this run for `make bundle`, which copies it into the package."""
        input:
            DATA_FILES,
            expand(FEATURES_3D, region=REGIONS),
        output:
            expand(f"{WORK}/bundle/{{kind}}.npz", kind=[*MASKS, *REGIONS]),
            expand(f"{WORK}/bundle/{{table}}.csv.xz", table=["scans", "marks", "annotations"]),
            expand(f"{WORK}/bundle/{{table}}.csv", table=["omissions", "diagnoses"]),
        params:
            step=step("bundle"),
            sheet=text(SETTINGS.diagnosis),
        threads: 1
        log:
            f"{LOGS}/bundle.log",
        conda:
            ENVIRONMENT
        script:
            STEP
