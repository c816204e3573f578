# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# A study of your own images. The manual's docs/datasets.md explains every key.

datasets:
  mine:
    # A row for each reader's view of a nodule. Replace the rows there with your own.
    table: sheet.csv
    # ct, mr, us or other.
    modality: ct
    # Each column of ratings, with its levels, lowest first.
    ratings:
      suspicion: [1, 2, 3, 4, 5]
    # What each nodule turned out to be. Delete this line if that is not known.
    outcome: {column: pathology, positive: malignant}
    # For a sheet with titles of its own, and for 2D files without a spacing:
    # columns: {patient: Case, image: Scan, mask: Outline}
    # spacing: {column: Pixel size, unit: mm}

experiments:
  first:
    dataset: mine
    rating: suspicion
    models: [bdt, forest, ordinal]
    repeats: 5

# Without this line, the paper's experiment on LIDC is run too.
run: [first]
