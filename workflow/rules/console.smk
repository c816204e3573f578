"""The console: a line for each step, and at the end the scores or the error."""

import atexit
import logging
import threading
import time

STARTED = time.time()


class QuietConsole:
    """Keeps Snakemake's account of its jobs off the console. It is still in .snakemake/log."""

    PREAMBLE = ("Workflow has started", "Building DAG", "Using shell", "Provided ", "Rules claiming")
    PREAMBLE += ("Conda environments", "Job stats", "Config file", "Assuming unrestricted")

    def __init__(self, handler):
        self.handler, self.is_running, self.is_explained = handler, False, False
        self.errors = []  # held back, in case the steps explain them better
        handler.addFilter(self)
        atexit.register(self.show_unexplained)

    def filter(self, record):
        if not self.is_running:
            return not str(record.msg).startswith(self.PREAMBLE)
        if record.levelno >= logging.ERROR:
            self.errors.append(record)
        if str(record.msg).startswith(("Will exit after", "Terminating")):  # on a signal
            return True
        # On a cluster the steps cannot reach the console, so Snakemake's account is all there is.
        return not workflow.local_exec and record.levelno < logging.ERROR

    def show_unexplained(self):
        for record in [] if self.is_explained else self.errors:
            say(self.handler.format(record))


IS_QUIET = workflow.is_main_process and not (workflow.output_settings.verbose or workflow.output_settings.dryrun)
CONSOLES = [QuietConsole(each) for each in logger.handlers if IS_QUIET and each.name == "DefaultStreamHandler"]


def say(message):
    print(message, file=sys.stderr, flush=True)


def announce():
    for console in CONSOLES:
        console.is_running = True
    images = f"measured on {SETTINGS.images}" if HAS_IMAGES else "bundled (no images are read)"
    if USES_LIDC:
        say(f"Annotations: {SETTINGS.annotations}. Features: {images}. Diagnosis: {SETTINGS.diagnosis}.")
    if "paper" in SETTINGS.selected and "audit" not in extras("paper"):
        say("No audit: it needs `paper` to predict malignancy with tdt and bdt.")




def logged(level):
    """Return the lines of one level that this run's steps wrote, by their log."""
    logs = filter(LEDGER.is_ours, sorted(Path(LOGS).rglob("*.log")))
    return {
        path: [line for line in path.read_text("utf-8", "replace").splitlines() if f": {level}: " in line]
        for path in logs
        if path.stat().st_mtime >= STARTED
    }


def end_with_scores():
    # Snakemake would otherwise wait a second more, for its limit on the rate of jobs.
    for timer in (each for each in threading.enumerate() if isinstance(each, threading.Timer)):
        timer.cancel()
    if not workflow.local_exec:
        for line in (line for lines in logged("WARNING").values() for line in lines):
            say(line)
    headline = Path(WORK, "headline.txt")
    if headline.exists() and headline.stat().st_mtime >= STARTED:
        say(f"\n{headline.read_text('utf-8')}\nDone. Start with {RESULTS}/report.html.")
        return
    for name in sorted({job.wildcards.get("name") for job in workflow.dag.jobs} - {None}):
        if not Path(RESULTS, name, "provenance.json").exists():
            say(f"The report leaves out {name} until it has been run whole.")
    say(f"Done. See {RESULTS}/.")


def end_with_errors():
    """Show each of the steps' errors once. If a job died without one, Snakemake's follow."""
    errors = logged("ERROR")
    for line in {line.partition("ERROR")[2]: line for lines in errors.values() for line in lines}.values():
        say(line)
    for console in CONSOLES:
        failed = [Path(log) for record in console.errors for log in getattr(record, "log", ())]
        console.is_explained = any(errors.values()) and all(map(errors.get, failed))
