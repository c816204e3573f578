from lidc_cad.datasets.lidc.cache_state import cache_version
from lidc_cad.settings.cohort import CohortSettings

TCIA_FILES = {"annotations": "LIDC-XML-only.zip", "diagnosis": "tcia-diagnosis-data-2012-04-20.xls"}
DOWNLOADED = {key: f"{SETTINGS.cache}/{name}" for key, name in TCIA_FILES.items() if getattr(SETTINGS, key) == "tcia"}
HAS_IMAGES, FROM_IDC = SETTINGS.images != "bundled", SETTINGS.images == "idc"
SHARD = f"{WORK}/shards/{{scatteritem}}"
COHORT_KEYS = set(CohortSettings.model_fields)
DATASET = [f"{DATA}/{table}.csv" for table in ("scans", "nodules", "annotations", "verdicts", "overlaps")]
DATASET += [f"{WORK}/contours.npz"]
DIAGNOSES = [f"{DATA}/diagnoses.csv", f"{DATA}/diagnosed_patients.csv"]


scattergather:
    scans=1,


rule claim:
    """Tie the results folder to Snakemake's records; see `claim_file`."""
    output:
        touch(CLAIM),


rule download:
    """Download TCIA's XML or diagnosis sheet into the cache."""
    input:
        CLAIM,
    output:
        f"{WORK}/{{source}}.cache.json",
    wildcard_constraints:
        source="|".join(TCIA_FILES),
    params:
        step=step("download"),
        base_url=text(SETTINGS.tcia_url),
        version=lambda job: cache_version(Path(f"{WORK}/{job.source}.cache.json")),
        destination=lambda job: DOWNLOADED[job.source],
    threads: 1
    log:
        f"{LOGS}/download_{{source}}.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule index_images:
    """Find the CT slices in one shard of the files, by their headers."""
    input:
        CLAIM,
    output:
        f"{SHARD}/slices.json",
        f"{SHARD}/exclusions.npz",
    params:
        step=step("index_images"),
        folder=text(SETTINGS.images),
        shard=lambda job: job.scatteritem,
        contents=lambda job: contents("images"),
    threads: ALL_CORES
    log:
        f"{LOGS}/index_images_{{scatteritem}}.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule ingest:
    """Read the annotations, and group the readers' outlines into nodules (nodules/grouping.py)."""
    input:
        CLAIM,
        downloaded("annotations"),
        slices=[] if FROM_IDC else shards("slices.json"),
    output:
        DATASET,
        f"{DATA}/marks.csv",
        notes("annotations"),
    params:
        step=step("ingest"),
        annotations=text(DOWNLOADED.get("annotations", SETTINGS.annotations)),
        contents=lambda job: contents("annotations"),
    threads: 1
    log:
        f"{LOGS}/ingest.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule ingest_diagnoses:
    """Read the diagnoses, and match each to a nodule where only one can be meant."""
    input:
        DATASET,
        downloaded("diagnosis"),
    output:
        DIAGNOSES,
        notes("diagnosis"),
    params:
        step=step("ingest_diagnoses"),
        diagnosis=text(DOWNLOADED.get("diagnosis", SETTINGS.diagnosis)),
        contents=lambda job: contents("diagnosis"),
    threads: 1
    priority: 2
    log:
        f"{LOGS}/ingest_diagnoses.log",
    conda:
        ENVIRONMENT
    script:
        STEP


rule download_slices:
    """Download from the Imaging Data Commons the slices that the experiments need."""
    input:
        DATASET + DIAGNOSES,
    output:
        f"{WORK}/downloaded_slices.json",
        f"{WORK}/images.cache.json",
    params:
        step=step("download_slices"),
        needs=text(download_needs()),
        cache=text(f"{SETTINGS.cache}/idc"),
        version=cache_version(Path(f"{WORK}/images.cache.json")),
        endpoint=text(SETTINGS.idc_url),
        contents=lambda job: sorted({each for name in ON_NODULES for each in patient_lists(name)}),
    threads: 1
    log:
        f"{LOGS}/download_slices.log",
    conda:
        ENVIRONMENT
    script:
        STEP
