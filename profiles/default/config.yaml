# Snakemake reads these options from beside the Snakefile on every run.
rerun-incomplete: true # an interrupted job is simply run again
nolock: true # the workflow locks the results folder itself, and a crash leaves no lock behind
scheduler: greedy # the default solver costs more time than it saves on so few jobs
