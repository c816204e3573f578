FEATURES = {mask: f"{DATA}/{features_file(mask)}" for mask in MASKS}
FEATURES_3D = f"{DATA}/{features_file('{region}')}"
DOWNLOADED_SLICES = [f"{WORK}/downloaded_slices.json"]
DESCRIBED = [
    *tables(DATA, "agreement", "stability"),
    *tables(f"{DATA}/tables", "ratings", "outline_agreement", "verdicts"),
    *figures(f"{DATA}/figures", "ratings", "features", "agreement"),
    *(f"{DATA}/{name}" for name in ("spread.csv", "tables/features.csv", f"{PAGE}/describe.json")),
    *(f"{DATA}/exclusions.csv", f"{DATA}/provenance.json", f"{WORK}/drawings.json"),
]


rule measure:
    """Measure each annotation of one shard of the scans on its largest slice, by each file in features/."""
    input:
        DATASET,
        [f"{WORK}/images.cache.json"] * FROM_IDC,
        slices=DOWNLOADED_SLICES if FROM_IDC else shards("slices.json"),
    output:
        [f"{SHARD}/{name}" for name in ("features_2d.npz", "exclusions_2d.npz", "pictures.json", "used_slices.json")],
    params:
        step=step("measure"),
        dimensions=2,
        shard=lambda job: job.scatteritem,
        contents=lambda job: contents("images"),
    threads: ALL_CORES
    log:
        f"{LOGS}/measure_{{scatteritem}}.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule features:
    """Write the paper's 63 features, from the shards or else from the bundle."""
    input:
        DATASET,
        shards=shards("features_2d.npz"),
        left_out=shards("exclusions_2d.npz") + ([] if FROM_IDC else shards("exclusions.npz")),
    output:
        list(FEATURES.values()),
        [f"{DATA}/slices.csv", f"{DATA}/coordinates.csv"] * HAS_IMAGES,
        notes("images"),
    params:
        step=step("features"),
        region="",
        images=text(SETTINGS.images),
        contents=lambda job: contents("images"),
    threads: len(MASKS)
    log:
        f"{LOGS}/features.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule measure_3d:
    """Measure every region of one shard of the scans in 3D."""
    input:
        DATASET,
        f"{SHARD}/features_2d.npz",
        slices=[f"{SHARD}/used_slices.json"],
    output:
        f"{SHARD}/features_3d.npz",
        f"{SHARD}/exclusions_3d.npz",
    params:
        step=step("measure"),
        dimensions=3,
        shard=lambda job: job.scatteritem,
        contents=lambda job: contents("images"),
    threads: ALL_CORES
    log:
        f"{LOGS}/measure_3d_{{scatteritem}}.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule features_3d:
    """Write the 3D features of one region."""
    input:
        DATASET,
        shards=shards("features_3d.npz"),
        left_out=shards("exclusions_3d.npz"),
    output:
        FEATURES_3D,
        f"{DATA}/features_3d/{{region}}.exclusions.csv",
    params:
        step=step("features"),
        images=text(SETTINGS.images),
        contents=lambda job: contents("images"),
    threads: 1
    log:
        f"{LOGS}/features_3d_{{region}}.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule describe:
    """Show the spread of ratings and features, and how far the readers agree."""
    input:
        DATASET + DIAGNOSES,
        notes("annotations", "images", "diagnosis"),
        FEATURES[MASKS[0]],
        pictures=shards("pictures.json"),
    output:
        DESCRIBED,
    params:
        step=step("describe"),
        sources=text(SETTINGS.model_dump(include={"annotations", "images", "diagnosis"})),
    threads: ALL_CORES
    log:
        f"{LOGS}/describe.log",
    conda:
        ENVIRONMENT
    script:
        STEP
