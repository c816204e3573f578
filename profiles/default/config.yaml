# Snakemake reads these options from beside the Snakefile on every run.
rerun-incomplete: true # an interrupted job is simply run again
nolock: true # the workflow locks the results folder itself, and a crash leaves no lock behind
scheduler: greedy # the default solver costs more time than it saves on so few jobs

max-checksum-file-size: 0 # each input would be read again for each of a job's outputs
# Snakemake reads each --configfile before the Snakefile, and gives a traceback for a bad one.
# This file is the only one that it reads sooner.
__use_yte__: true
__definitions__:
  - from lidc_cad.settings.files import check_command_line
  - check_command_line()
