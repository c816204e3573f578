# The two checks on `best` that docs/beyond.md reports. Run with:
#   snakemake --cores 2 --configfile config/examples/best_checked.yaml
run: [five_seeds, five_seeds_initial, locked]

experiments:
  # Each repeat has its own folds and its own seed for the model.
  five_seeds: &best
    cohort: all
    validation: 0
    repeats: 5
    features: [size, shape, intensity, glcm, gabor, mrf, mm, size3d, shape3d, intensity3d, margin, density, context]
    models: [{type: stack, name: best}]
    sharpen: 2
    reports: [leaderboard, uncertainty]
  five_seeds_initial: {<<: *best, cohort: first_release, train_on_other_patients: true}

  # Fitted on the four fifths of patients on which variants were compared, and scored on the rest.
  locked: {<<: *best, validation: locked, repeats: 1, reports: [leaderboard]}
