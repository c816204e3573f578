"""What each experiment and data set reads, and what it writes."""

from lidc_cad.io.folders import file_checksum

ON_NODULES = [name for name in SETTINGS.selected + SETTINGS.selected_tournaments if name in SETTINGS.on_nodules]


def experiment(wildcards):
    return SETTINGS.on_nodules[wildcards.name]


def extras(name, chosen=None):
    """Return the keys of `WRITES` that apply to an experiment, or would under the `chosen` settings."""
    chosen = chosen or SETTINGS.experiments[name]
    return {"always", *chosen.extras, *["audit"] * (name == "paper" and chosen.is_auditable)}


def variants(step):
    """Yield a name for a rule, a pattern of experiments, and the files that it writes for them.

    A rule has the same outputs for every job. So experiments that ask a step for other files than
    the first does get a copy of its rule, named like `summarise_mine`.
    """
    groups = {}
    for name in SETTINGS.experiments:
        if keys := tuple(key for key in WRITES[step] if key in extras(name)):
            groups.setdefault(keys, []).append(name)
    for number, (keys, names) in enumerate(groups.items()):
        files = [file for key in keys for file in WRITES[step][key]]
        yield f"{step}_{names[0]}" if number else step, "|".join(names), files


def files_of(name, patterns):
    return [str(pattern).replace("{name}", name) for pattern in patterns]


def written_for(name, keys):
    return files_of(name, (f for step in WRITES.values() for key in step if key in keys for f in step[key]))


def experiment_results(name):
    """List all that an experiment writes before its record."""
    return files_of(name, [*rules.labels.output, *rules.train.output]) + written_for(name, extras(name))


def obsolete_results(name, chosen=None):
    """List the files that an experiment does not write, but that may be left in its folder.

    They come from earlier settings, or from a tournament of the same name.
    """
    everything = {key for step in WRITES.values() for key in step}
    kept = {*files_of(name, [*rules.labels.output, *rules.record.output])}
    others = written_for(name, everything - extras(name, chosen))
    return others + [path for path in files_of(name, TOURNAMENT) if path not in kept]


def training_settings(wildcards):
    """Leave out the settings that need nothing from the fits, so that editing them refits nothing."""
    settings = experiment(wildcards).model_dump()
    settings["reports"] = sorted({"uncertainty", "learning_curve"} & set(settings["reports"]))
    if "uncertainty" not in settings["reports"]:
        del settings["coverage"]
    return settings


def patient_lists(name):
    return own_contents(name, "cohort", "hold_out.patients")


def on_lidc(wildcards):
    return experiment(wildcards).dataset == LIDC


def data_of(wildcards, source):
    """List a data set's tables, and those of the features that an experiment needs."""
    if source == LIDC:
        return DATASET + list(FEATURES.values()) + features_of(wildcards, source)[1:]
    if source.name not in ROWS:
        sys.exit(f"lidc-cad: ERROR: `run` leaves out {wildcards.name}, and with it {source.name}.")
    if not ROWS[source.name].has_images:
        sys.exit(f"lidc-cad: ERROR: {wildcards.name} needs images, but {source.table} names none.")
    return sheet_inputs(source.name) + features_of(wildcards, source)[1:]


def all_data_of(wildcards):
    return [path for source in experiment(wildcards).sources for path in data_of(wildcards, source)]


def features_of(wildcards, source):
    kinds = MASKS[0], *experiment(wildcards).regions_3d
    return [f"{folder_of(source)}/{features_file(kind)}" for kind in kinds]


def folder_of(source):
    return DATA if source == LIDC else f"{RESULTS}/datasets/{source.name}"


def downloaded(source):
    return [f"{WORK}/{source}.cache.json"] * (source in DOWNLOADED)


def notes(*sources):
    """List the files with what was left out of each source, and with its checksum."""
    return [f"{WORK}/{source}.{kind}" for source in sources for kind in ("exclusions.csv", "checksums.json")]


def shards(name):
    """List this file of every shard of the images. Without images there are none."""
    return gather.scans(f"{SHARD}/{name}") if HAS_IMAGES else []


def download_needs():
    """Return just what decides which slices are needed, so that other edits download nothing."""
    needs = (
        {
            # An experiment is tested on every nodule of another data set.
            "settings": each.model_dump(include=COHORT_KEYS) if each.dataset == LIDC else {"cohort": "all", "min_size": 0},
            "is_3d": bool(each.regions_3d),
            "by_patient": "diagnosis_statistics" in each.reports,
        }
        for each in map(SETTINGS.on_nodules.get, ON_NODULES)
        if LIDC in each.sources
    )
    return [need for _, need in sorted({repr(need): need for need in needs}.items())]


def finished_outputs(wildcards):
    """List all that this run makes, but for the report."""
    return [
        *LIDC_RESULTS * USES_LIDC,
        *(path for name in ROWS for path in sheet_results(name)),
        *(path for name in SETTINGS.selected for path in experiment_results(name)),
        *(f"{RESULTS}/{name}/provenance.json" for name in SETTINGS.selected),
        *(path for name in SETTINGS.selected_tournaments for path in files_of(name, TOURNAMENT)),
    ]


def earlier_records(wildcards):
    """Find the finished experiments and tournaments that this run leaves alone."""
    ours = ("data", *SETTINGS.selected, *SETTINGS.selected_tournaments)
    found = sorted([*Path(RESULTS).glob("*/provenance.json"), *Path(RESULTS).glob("*/summary.csv")])
    return {path.as_posix(): file_checksum(path) for path in found if path.parent.name not in ours}


def captions(wildcards):
    files = sorted((ROOT / "workflow/report").glob("*.rst"))
    return {path.stem: " ".join(path.read_text("utf-8").split()) for path in files}


def sheets_where(has_images):
    return "|".join(name for name, rows in ROWS.items() if rows.has_images == has_images) or "(?!)"


def sheet_inputs(name):
    """List what `ingest_sheet` writes for one data set."""
    files = SHEET_TABLES + [f"{SHEET}/features.csv"] * ROWS[name].has_images
    return [file.replace("{dataset}", name) for file in files]


def sheet_results(name):
    in_3d = [f"{SHEET}/{features_file(REGIONS[0])}"] * ROWS[name].has_volumes
    return sheet_inputs(name) + [file.replace("{dataset}", name) for file in SHEET_DESCRIBED + in_3d]


def if_they_apply(files):
    """Name outputs that only the data can call for. The step writes those that apply, and no others."""
    return lambda job: [str(file).replace("{dataset}", job.dataset) for file in files]
