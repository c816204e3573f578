# A tree that fits on one page; docs/readable.md has the results. Run with:
#   snakemake --cores 2 --configfile config/examples/readable.yaml
run: [readable, readable_variants, readable_initial]

experiments:
  # Every nodule is scored out of fold, in 10 folds by patient, with five seeds.
  readable: &readable
    cohort: all
    validation: 0
    repeats: 5
    features: [size, shape, intensity, glcm, gabor, mrf, mm, size3d, shape3d, intensity3d, margin, density, context]
    models:
      - readable
      - &paper_tree {type: bdt, features: [size, shape, intensity, glcm, gabor, mrf]}
      - {<<: *paper_tree, name: bdt_tuned, tune: &sizes {min_samples_leaf: [5, 10, 20, 40, 80, 160]}}
      - {type: bdt, name: bdt_tuned_3d, tune: *sizes}

  readable_variants:
    <<: *readable
    repeats: 1
    models:
      - readable
      - {type: readable, name: leaves_4, max_leaves: 4}
      - {type: readable, name: leaves_8, max_leaves: 8}
      - {type: readable, name: leaves_32, max_leaves: 32}
      - {type: readable, name: any_feature, unfamiliar_cost: 0}
      - {type: readable, name: only_familiar, unfamiliar_cost: 1}

  # The paper's own nodules, with no others to learn from.
  readable_initial:
    <<: *readable
    cohort: first_release
    repeats: 1
