"""What happens as a run starts and ends."""

import hashlib
import time
import uuid

from filelock import FileLock, Timeout

from lidc_cad.sources.atomic import PARTIAL

STARTED = time.time()
# The system frees this lock when the process ends, so unlike Snakemake's it survives no crash.
LOCK = FileLock(f"{WORK}/lock", blocking=False)


def claim():
    """Name a file after the records in .snakemake and the spelling of `results`.

    Snakemake notices a changed setting only if it has a record under that very path. With other
    records, the file is missing, and everything is made again.
    """
    records = Path(".snakemake/lidc-cad-records")
    if not records.exists():
        records.parent.mkdir(exist_ok=True)
        records.write_text(uuid.uuid4().hex)
    digest = hashlib.sha256(f"{records.read_text()} {RESULTS}".encode()).hexdigest()
    return f"{WORK}/claim/{digest[:16]}"


def begin():
    try:
        LOCK.acquire()
    except Timeout:
        sys.exit(f"lidc-cad: ERROR: another run is writing to {RESULTS}. Wait for it to end.")
    for leftover in Path(RESULTS).rglob(f"{PARTIAL}*"):
        leftover.unlink(missing_ok=True)
    images = f"measured on {SETTINGS.images}" if HAS_IMAGES else "bundled (no images are read)"
    logger.info(
        f"Annotations: {SETTINGS.annotations}. Features: {images}. Diagnosis: {SETTINGS.diagnosis}."
    )
    if "paper" in SETTINGS.selected and not SETTINGS.experiments["paper"].is_auditable:
        logger.info("No audit: it needs `paper` to predict malignancy with tdt and bdt.")


def repeat_messages(level):
    """End the output with the stages' warnings or errors, which would have scrolled away."""
    for path in sorted(Path(LOGS).rglob("*.log")):
        if path.stat().st_mtime >= STARTED:
            for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
                if f": {level}: " in line:
                    print(line, file=sys.stderr)


CLAIM = claim()
