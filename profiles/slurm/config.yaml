# snakemake --profile profiles/slurm
# Needs the `slurm` extra, and a file system that all nodes share. See docs/cluster.md.
executor: slurm
jobs: 32
latency-wait: 60
slurm-init-seconds-before-status-checks: 5

# How many jobs share the images.
set-scatter:
  scans: 8

default-resources:
  mem_mb: 2000
  runtime: 20 # minutes
  # slurm_account: my_account
  # slurm_partition: my_partition

set-threads:
  index_images: 2
  measure: 2
  measure_3d: 2
  describe: 2
  ingest_sheet: 4
  ingest_ratings: 1
  features_sheet: 2
  train: 4
  tournament: 4

set-resources:
  index_images:
    runtime: 60 # network file systems open files slowly
  measure:
    mem_mb: 6000 # each thread may hold a whole volume
    runtime: 60
  measure_3d:
    mem_mb: 6000
    runtime: 60
  ingest_sheet:
    mem_mb: 8000
    runtime: 240
  features_sheet:
    mem_mb: 6000
    runtime: 60
  train:
    mem_mb: 4000
    runtime: 240
