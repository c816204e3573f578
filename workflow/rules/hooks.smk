"""What happens as a run starts and ends: guarding the user's files, and the console."""

import logging
import threading
import time

from filelock import FileLock, Timeout

from lidc_cad.io.atomic import remove_partial_files
from lidc_cad.io.ledger import Ledger
from lidc_cad.results.earlier_outputs import take_up_run
from lidc_cad.runtime.job_server import start_server
from lidc_cad.settings.experiment import Experiment

STARTED = time.time()
# The system frees this lock when the process ends, so unlike Snakemake's it survives no crash.
LOCK = FileLock(f"{WORK}/lock", blocking=False)
LEDGER = Ledger(Path(RESULTS))
DISPOSABLE = (".snakemake_timestamp", ".DS_Store")


class QuietConsole:
    """Keeps Snakemake's account of its jobs off the console. It is still in .snakemake/log."""

    PREAMBLE = ("Workflow has started", "Building DAG", "Using shell", "Provided ", "Rules claiming")
    PREAMBLE += ("Conda environments", "Job stats", "Assuming unrestricted")

    def __init__(self):
        self.is_running, self.errors = False, []
        shown = workflow.output_settings
        self.is_on = not (shown.verbose or shown.dryrun) and workflow.is_main_process
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(self)

    def filter(self, record):
        if not self.is_on:
            return True
        if not self.is_running:
            return not str(record.msg).startswith(self.PREAMBLE)
        if record.levelno >= logging.ERROR:
            self.errors.append(record)
        # On a cluster the steps cannot reach the console, so Snakemake's account is all there is.
        return not workflow.local_exec and record.levelno < logging.ERROR


CONSOLE = QuietConsole()


def say(message):
    print(message, file=sys.stderr, flush=True)


def planned_files():
    """List every file that this run's jobs will write, or that Snakemake will delete for them."""
    planned = set()
    for job in workflow.dag.needrun_jobs():
        planned.update(Path(str(path)) for path in (*job.output, *job.log))
        if job.rule.name == "train":  # one of its outputs is a folder
            planned.remove(folder := Path(RESULTS, job.wildcards.name, "models"))
            planned.update(folder / f"{model.name}.npz" for model in experiment(job.wildcards).models[1:])
            planned.update(folder.rglob("*") if folder.is_dir() else [folder] * folder.exists())
    return planned


def unwritten(name, settings):
    """List the outputs that an earlier run with these settings did not write in this folder."""
    if "experiment" not in settings:
        return [Path(DATA, "slices.csv")] * (settings.get("images") == "bundled")
    return list(map(Path, obsolete_results(name, Experiment(**settings["experiment"]))))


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
    for other in set(Path(CLAIM).parent.glob("*")) - {Path(CLAIM)}:
        other.unlink()


def begin():
    try:
        LOCK.acquire()
    except Timeout:
        sys.exit(f"lidc-cad: ERROR: another run is writing to {RESULTS}. Wait for it to end.")
    try:
        claim_outputs()
    except (InputError, OSError) as error:
        sys.exit(f"lidc-cad: ERROR: {error}")
    CONSOLE.is_running = True
    steps = [job.params.step["name"] for job in workflow.dag.needrun_jobs() if job.rule.script]
    if workflow.local_exec and len(steps) > 2 and not workflow.deployment_settings.deployment_method:
        start_server(sorted(set(steps)))
    images = f"measured on {SETTINGS.images}" if HAS_IMAGES else "bundled (no images are read)"
    say(f"Annotations: {SETTINGS.annotations}. Features: {images}. Diagnosis: {SETTINGS.diagnosis}.")
    if "paper" in SETTINGS.selected and "audit" not in extras("paper"):
        say("No audit: it needs `paper` to predict malignancy with tdt and bdt.")


def logged(level):
    """Give this run's messages of one level, each once, however many steps gave it."""
    messages = {}
    for path in filter(LEDGER.is_ours, sorted(Path(LOGS).rglob("*.log"))):
        if path.stat().st_mtime >= STARTED:
            for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
                if f": {level}: " in line:
                    messages.setdefault(line if level == "WARNING" else line.partition(level)[2], line)
    return list(messages.values())


def end_with_scores():
    # Snakemake would otherwise wait a second more, for its limit on the rate of jobs.
    for timer in (each for each in threading.enumerate() if isinstance(each, threading.Timer)):
        timer.cancel()
    for warning in [] if workflow.local_exec else logged("WARNING"):
        say(warning)
    headline = Path(WORK, "headline.txt")
    if headline.exists() and headline.stat().st_mtime >= STARTED:
        say(f"\n{headline.read_text('utf-8')}\nDone. Start with {RESULTS}/report.html.")
    else:
        say(f"Done. The results are in {RESULTS}.")


def end_with_errors():
    """End with the steps' own errors. If one died without a word, show what Snakemake saw."""
    errors = logged("ERROR")
    for error in errors:
        say(error)
    if not errors:
        CONSOLE.is_on = False
        for record in CONSOLE.errors:
            logger.handle(record)
