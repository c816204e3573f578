"""What happens as a run starts and ends."""

import hashlib
import time
import uuid

from filelock import FileLock, Timeout

from lidc_cad.settings import Experiment
from lidc_cad.sources.atomic import remove_partial_files
from lidc_cad.sources.ledger import Ledger
from lidc_cad.stages.earlier_outputs import take_up_run

STARTED = time.time()
# The system frees this lock when the process ends, so unlike Snakemake's it survives no crash.
LOCK = FileLock(f"{WORK}/lock", blocking=False)
LEDGER = Ledger(Path(RESULTS))
DISPOSABLE = (".snakemake_timestamp", ".DS_Store")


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


def planned_files():
    """Give every file that this run's jobs will write, or that Snakemake will delete for them."""
    planned = set()
    for job in workflow.dag.needrun_jobs():
        paths = [Path(str(path)) for path in (*job.output, *job.log)]
        if job.rule.name == "save_models":  # its output is a folder
            folder, models = paths.pop(0), experiment(job.wildcards).models[1:]
            paths += (folder / f"{model.name}.npz" for model in models)
            paths += folder.rglob("*") if folder.is_dir() else [folder]
        planned.update(paths)
    return planned


def unwritten(name, settings):
    """Give the outputs that an earlier run with these settings did not write in this folder."""
    if "experiment" not in settings:
        return [Path(DATA, "slices.csv")] * (settings.get("images") == "bundled")
    paths = reports(name, applying=False, chosen=Experiment(**settings["experiment"]))
    return list(map(Path, paths))


def claim_outputs():
    """Stop before any job starts if it would replace an input, or a file that is not ours."""
    take_up_run(LEDGER, unwritten)
    planned = planned_files()
    for key, given in SETTINGS.input_paths.items():
        for path in (p for p in planned if p.resolve().is_relative_to(given.resolve())):
            raise InputError(
                f"{key}: the run would write {path}, over or inside this input. Move the input, or change `results`."
            )
    remove_partial_files(LEDGER, planned)
    LEDGER.claim([p for p in planned if not p.is_relative_to(WORK) and p.name not in DISPOSABLE])


def begin():
    try:
        LOCK.acquire()
    except Timeout:
        sys.exit(f"lidc-cad: ERROR: another run is writing to {RESULTS}. Wait for it to end.")
    try:
        claim_outputs()
    except (InputError, OSError) as error:
        sys.exit(f"lidc-cad: ERROR: {error}")
    images = f"measured on {SETTINGS.images}" if HAS_IMAGES else "bundled (no images are read)"
    logger.info(
        f"Annotations: {SETTINGS.annotations}. Features: {images}. Diagnosis: {SETTINGS.diagnosis}."
    )
    if "paper" in SETTINGS.selected and not SETTINGS.experiments["paper"].is_auditable:
        logger.info("No audit: it needs `paper` to predict malignancy with tdt and bdt.")


def repeat_messages(level):
    """End the output with the stages' warnings or errors, which would have scrolled away."""
    for path in filter(LEDGER.is_ours, sorted(Path(LOGS).rglob("*.log"))):
        if path.stat().st_mtime >= STARTED:
            for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
                if f": {level}: " in line:
                    print(line, file=sys.stderr)


CLAIM = claim()
