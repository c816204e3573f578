# Do larger leaves help the belief tree? Run with:
#   snakemake --cores 2 --configfile config/examples/leaf_sizes.yaml
run: [leaf_sizes]
experiments:
  leaf_sizes:
    cohort: all
    repeats: 5
    models:
      - bdt
      - {type: bdt, name: bdt_20, min_samples_leaf: 20}
      - {type: bdt, name: bdt_40, min_samples_leaf: 40}
