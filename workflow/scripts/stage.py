"""Call the stage that the rule names, with its named inputs, outputs and params as arguments."""

from pathlib import Path

from lidc_cad.stages.runner import reopen, run_stage

if __name__ == "__main__":
    job = snakemake  # noqa: F821  (Snakemake defines it)
    files = {
        name: Path(value) if isinstance(value, str) else [Path(path) for path in value]
        for name, value in [*job.input.items(), *job.output.items()]
    }
    arguments = {**files, **job.params}
    # Names that start with "when_" only tell Snakemake when to run the job.
    arguments = {name: value for name, value in arguments.items() if not name.startswith("when_")}
    stage = arguments.pop("stage")
    if experiment := job.wildcards.get("experiment"):
        reopen(Path(stage["results"], experiment))
    subject = " ".join(value for value in job.wildcards if value != "1-of-1")
    run_stage(stage["name"], arguments, job.threads, Path(job.log[0]), subject)
