"""Data sets that a sheet describes. Their rules stand in for LIDC's ingest, features and describe."""

SHEET, SHEET_WORK = f"{RESULTS}/datasets/{{dataset}}", f"{WORK}/datasets/{{dataset}}"
SHEET_TABLES = [f"{SHEET}/{table}.csv" for table in ("scans", "nodules", "annotations", "verdicts")]
SHEET_TABLES += [f"{SHEET}/exclusions.csv", f"{SHEET_WORK}/sheet.json", f"{SHEET_WORK}/keys.json"]
SHEET_DESCRIBED = [f"{SHEET}/provenance.json", f"{SHEET}/{PAGE}/describe.json", f"{SHEET_WORK}/drawings.json"]


for rule_name, has_images in (("ingest_sheet", True), ("ingest_ratings", False)):

    rule ingest_sheet:
        """Read a sheet, measure its new rows, and group them into nodules (datasets/sheet/reader.py)."""
        name:
            rule_name
        input:
            CLAIM,
        output:
            SHEET_TABLES + [f"{SHEET}/features.csv"] * has_images,
        wildcard_constraints:
            dataset=sheets_where(has_images),
        params:
            step=step("ingest_sheet"),
            settings=lambda job: SETTINGS.datasets[job.dataset].model_dump(),
            contents=lambda job: sheet_contents(job.dataset),
            optional=if_they_apply([f"{SHEET}/overlaps.csv"] + [f"{SHEET}/features.csv"] * (not has_images)),
        threads: ALL_CORES
        log:
            f"{LOGS}/datasets/{{dataset}}/ingest.log",
        conda:
            ENVIRONMENT
        script:
            STEP


rule features_sheet:
    """Write the 3D features of one region."""
    input:
        lambda job: sheet_inputs(job.dataset),
    output:
        f"{SHEET}/{features_file('{region}')}",
    wildcard_constraints:
        dataset=sheets_where(has_images=True),
    params:
        step=step("features_sheet"),
    threads: lambda wildcards: 1 if wildcards.region == REGIONS[0] else ALL_CORES
    log:
        f"{LOGS}/datasets/{{dataset}}/features_3d_{{region}}.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule describe_sheet:
    """Show the spread of ratings and features, and how far the readers agree."""
    input:
        lambda job: sheet_inputs(job.dataset),
    output:
        SHEET_DESCRIBED,
    wildcard_constraints:
        dataset="|".join(ROWS) or "(?!)",
    params:
        step=step("describe_sheet"),
        optional=if_they_apply(
            tables(SHEET, "agreement", "readers", "stability")
            + tables(f"{SHEET}/tables", "ratings", "outline_agreement", "verdicts")
            + figures(f"{SHEET}/figures", "ratings", "features", "agreement")
            + [f"{SHEET}/spread.csv", f"{SHEET}/tables/features.csv"]
        ),
    threads: HALF_THE_CORES
    log:
        f"{LOGS}/datasets/{{dataset}}/describe.log",
    conda:
        ENVIRONMENT
    script:
        STEP
