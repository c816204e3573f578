"""Where the inputs are, and what they hold now. A fingerprint as a param reruns a stage."""

import csv

from lidc_cad.sources.folders import listing_fingerprint

TCIA_FILES = {"annotations": "LIDC-XML-only.zip", "diagnosis": "tcia-diagnosis-data-2012-04-20.xls"}
HAS_IMAGES = SETTINGS.images != "bundled"
FROM_IDC = SETTINGS.images == "idc"


def source(key):
    """Give a source as a keyword or a path; for one from TCIA, its path in the cache."""
    value = getattr(SETTINGS, key)
    return f"{SETTINGS.cache}/{TCIA_FILES[key]}" if value == "tcia" and key in TCIA_FILES else value


def downloaded(key):
    return [f"{WORK}/{key}.downloaded"] if getattr(SETTINGS, key) == "tcia" else []


def contents(key):
    """Fingerprint an input, once a run. A job on a cluster node need not decide what reruns."""
    if key not in CONTENTS and workflow.is_main_process:
        path = SETTINGS.input_paths.get(key, PACKAGE / "bundle")
        with stopping_on_bad_input():
            CONTENTS[key] = listing_fingerprint(path, ".xml" if key == "annotations" else "")
    return CONTENTS.get(key, "")


def forget_lost_downloads():
    """The cache is not Snakemake's to track, as it would delete it. So look for gaps here."""
    listed = {Path(marker): [source(key)] for key in TCIA_FILES for marker in downloaded(key)}
    if FROM_IDC and Path(INDEX[0]).exists():
        with open(INDEX[0], encoding="utf-8") as file:
            listed[Path(INDEX[0])] = [row["path"] for row in csv.DictReader(file)]
    for record, paths in listed.items():
        if not all(Path(path).exists() for path in paths):
            record.unlink(missing_ok=True)


def shards(name):
    return gather.scans(f"{WORK}/shards/{{scatteritem}}/{name}")


scattergather:
    scans=1,


CONTENTS = {}
# Every file's place in its scan, and then only the files that contours were drawn on.
INDEX = [f"{WORK}/downloaded_slices.csv"] if FROM_IDC else shards("slices.csv") if HAS_IMAGES else []
USED_SLICES = shards("used_slices.csv") if HAS_IMAGES else []

if workflow.is_main_process:
    forget_lost_downloads()
