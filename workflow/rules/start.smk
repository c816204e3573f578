"""What happens as a run starts: locking the results folder, and guarding the user's files."""

from filelock import FileLock, Timeout

from lidc_cad.io.atomic import remove_partial_files
from lidc_cad.io.ledger import Ledger
from lidc_cad.results.earlier_outputs import adopt_earlier_run
from lidc_cad.runtime.job_server import start_server
from lidc_cad.settings.experiment import Experiment

# The system frees this lock when the process ends, so unlike Snakemake's it survives no crash.
LOCK = FileLock(f"{WORK}/lock", blocking=False)
LEDGER = Ledger(Path(RESULTS))
DISPOSABLE = (".snakemake_timestamp", ".DS_Store")


def planned_files():
    """List every file that this run's jobs will write, or that Snakemake will delete for them."""
    planned = set()
    for job in workflow.dag.needrun_jobs():
        planned.update(Path(str(path)) for path in (*job.output, *job.log, *job.params.get("optional", ())))
        if job.rule.name == "train":  # one of its outputs is a folder
            planned.remove(folder := Path(RESULTS, job.wildcards.name, "models"))
            planned.update(folder / f"{model.name}.npz" for model in experiment(job.wildcards).models[1:])
            planned.update(folder.rglob("*") if folder.is_dir() else [folder] * folder.exists())
    return planned


def unwritten(name, settings):
    """List the outputs that an earlier run with these settings did not write in this folder."""
    if "experiment" not in settings:
        return [Path(DATA, "coordinates.csv"), *[Path(DATA, "slices.csv")] * (settings.get("images") == "bundled")]
    return list(map(Path, obsolete_results(name, Experiment(**settings["experiment"]))))


def claim_outputs():
    """Stop before any job starts if it would replace an input, or a file that is not ours."""
    adopt_earlier_run(LEDGER, unwritten)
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
    steps = [job.params.step["name"] for job in workflow.dag.needrun_jobs() if job.rule.script]
    if workflow.local_exec and len(steps) > 2 and not workflow.deployment_settings.deployment_method:
        start_server(sorted(set(steps)))
