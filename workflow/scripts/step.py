"""Call the step that the rule names. `lidc_cad.steps` says what a step is given."""

from pathlib import Path

from lidc_cad.core.names import by_name
from lidc_cad.io.ledger import Ledger
from lidc_cad.runtime.job_server import run_job

if __name__ == "__main__":
    job = snakemake  # noqa: F821  (Snakemake defines it)
    step, results = job.params.step["name"], Path(job.params.step["results"])
    optional = list(map(Path, job.params.get("optional", ())))  # written only if they apply
    Ledger(results).remove(optional)
    offered = {
        **{
            key: list(map(Path, paths))
            for key, paths in job.input.items()
            if not isinstance(paths, str)
        },
        **job.params,
        **job.wildcards,
        "results": results,
        "threads": job.threads,
        "outputs": by_name([*optional, *job.output]),
    }
    if name := job.wildcards.get("name"):  # it is unfinished from when any of its steps starts
        Ledger(results).remove([results / name / "provenance.json"])
    subject = " ".join(value for value in job.wildcards if value != "1-of-1")
    run_job(step, offered, Path(job.log[0]), subject)
