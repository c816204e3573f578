# Beyond the paper; docs/beyond.md has the results. Run with:
#   snakemake --cores 2 --configfile config/examples/beyond.yaml
run:
  - beyond
  - beyond_initial
  - ablation
  - subtlety
  - internal_structure
  - calcification
  - sphericity
  - margin
  - lobulation
  - spiculation
  - texture

experiments:
  # Every nodule is scored out of fold, in 10 folds by patient.
  beyond: &beyond
    cohort: all
    validation: 0
    repeats: 1
    features: [size, shape, intensity, glcm, gabor, mrf, mm, size3d, shape3d, intensity3d, margin, density, context]
    models:
      - &best {type: stack, name: best}
      - &paper_tree {type: bdt, features: [size, shape, intensity, glcm, gabor, mrf]}
      - forest
      - svm
      - ordinal
      - kernel
      - active
      # These two use every reader's outline, which best does not.
      - {type: forest, name: forest_consensus, region: consensus_50}
      - {type: forest, name: forest_pmap, region: pmap}
    sharpen: 2
    reports: [leaderboard, uncertainty, diagnosis_statistics, learning_curve]

  # The paper's own nodules. Its models also learn from the later patients.
  beyond_initial:
    <<: *beyond
    cohort: first_release
    train_on_other_patients: true
    models: [*best, *paper_tree, forest]
    reports: [leaderboard, uncertainty]

  # One learner, on each set of features.
  ablation:
    <<: *beyond
    models:
      - {type: forest, name: all}
      - {type: forest, name: paper, features: [size, shape, intensity, glcm, gabor, mrf]}
      - {type: forest, name: new, features: [mm, size3d, shape3d, intensity3d, margin, density, context]}
      - {type: forest, name: size_in_pixels, features: [size]}
      - {type: forest, name: size_in_mm, features: [mm]}
      - {type: forest, name: plus_3d, features: [mm, size3d, shape3d, intensity3d]}
      - {type: forest, name: plus_margin_density, features: [mm, size3d, shape3d, intensity3d, margin, density]}
    sharpen:
    reports: [leaderboard]

  # The other eight ratings as targets.
  subtlety: &other
    <<: *beyond
    rating: subtlety
    models: [forest]
    sharpen:
    reports: []
  internal_structure: {<<: *other, rating: internal_structure}
  calcification: {<<: *other, rating: calcification}
  sphericity: {<<: *other, rating: sphericity}
  margin: {<<: *other, rating: margin}
  lobulation: {<<: *other, rating: lobulation}
  spiculation: {<<: *other, rating: spiculation}
  texture: {<<: *other, rating: texture}
