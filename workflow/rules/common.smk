"""The checked settings, the folders, and the helpers that the rules share."""

import hashlib
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

from lidc_cad.core.names import FIGURE, LIDC, PAGE, TABLE, features_file
from lidc_cad.errors import InputError
from lidc_cad.features import MASKS, REGIONS
from lidc_cad.io.folders import listing_fingerprint
from lidc_cad.runtime.code_version import PACKAGE, code_version
from lidc_cad.settings.files import check_config, check_none_ignored
from lidc_cad.settings.project import load_settings


include: "console.smk"


@contextmanager
def stopping_on_bad_input():
    try:
        yield
    except InputError as error:
        sys.exit(f"lidc-cad: ERROR in the config:\n{error}")


def read_rows(sheet):
    """Read a data set's sheet, as its columns decide which rules it needs."""
    from lidc_cad.datasets.sheet import rows  # pandas is slow to import

    return rows.read_rows(sheet)


ROOT = Path(str(workflow.current_basedir)).parents[1]
with stopping_on_bad_input():
    check_config(ROOT / "config/config.yaml")


configfile: str(ROOT / "config/config.yaml")


with stopping_on_bad_input():
    for path in map(Path, workflow.configfiles):
        check_config(path)
    check_none_ignored(ROOT, list(map(Path, workflow.configfiles)))
    SETTINGS = load_settings(config)
    ROWS = {name: read_rows(SETTINGS.datasets[name]) for name in SETTINGS.selected_datasets if name != LIDC}

RESULTS = SETTINGS.results
DATA, WORK, LOGS = f"{RESULTS}/data", f"{RESULTS}/.work", f"{RESULTS}/logs"
EXPERIMENT, EXPERIMENT_WORK = f"{RESULTS}/{{name}}", f"{WORK}/experiments/{{name}}"
ENVIRONMENT, STEP = "../../environment.yml", "../scripts/step.py"
ALL_CORES = 64  # Snakemake lowers this to --cores
HALF_THE_CORES = min(max((workflow.resource_settings.cores or 1) // 2, 1), 4)
USES_LIDC = LIDC in SETTINGS.selected_datasets
FINGERPRINTS = {}


wildcard_constraints:
    name="|".join(SETTINGS.experiments),
    region="|".join(REGIONS),


def step(name):
    """Name a rule's module in lidc_cad.steps. Editing the code that it imports changes this."""
    return {"name": name, "code": code_version(name), "results": RESULTS}


def text(value):
    """Pass a user's text as a param without its braces being taken for wildcards."""
    return lambda wildcards: value


def contents(setting):
    """Fingerprint the files that a setting names. As a param, this reruns a step if they change."""
    if setting not in FINGERPRINTS and workflow.is_main_process:  # a cluster node has no need
        path = SETTINGS.input_paths.get(setting, PACKAGE / "datasets/lidc/bundled")
        with stopping_on_bad_input():
            FINGERPRINTS[setting] = listing_fingerprint(path, ".xml" * (setting == "annotations"))
    return FINGERPRINTS.get(setting, "")


def sheet_contents(name):
    """The same for a sheet, and the images and masks that it names."""
    if (key := (name,)) not in FINGERPRINTS and workflow.is_main_process:
        with stopping_on_bad_input():
            FINGERPRINTS[key] = ROWS[name].fingerprint(str(SETTINGS.datasets[name].path))
    return FINGERPRINTS.get(key, "")


def own_contents(name, *keys):
    """Fingerprint those of an experiment's or tournament's own files that it has."""
    settings = (SETTINGS.file_setting(name, key) for key in keys)
    return [contents(setting) for setting in settings if setting in SETTINGS.input_paths]


def tables(folder, *names):
    """List each table's files, and enter its CSV in `snakemake --report`."""
    shown = [report(f"{folder}/{n}{TABLE[0]}", None, category(folder), "Tables") for n in names]
    return shown + [f"{folder}/{name}{end}" for name in names for end in TABLE[1:]]


def figures(folder, *names):
    """The same for figures. A figure's caption is the file in workflow/report that has its name."""
    captions = "../report/data_" if category(folder) == "data" else "../report/"
    shown = [report(f"{folder}/{n}{FIGURE[0]}", f"{captions}{n}.rst", category(folder), "Figures") for n in names]
    return shown + [f"{folder}/{name}{end}" for name in names for end in FIGURE[1:]]


def category(folder):
    return next(iter(Path(folder).relative_to(RESULTS).parts), "All experiments")


def claim_file():
    """Name a file after the records in .snakemake and the spelling of `results`.

    Snakemake notices a changed setting only if it has a record under that very path. With other
    records, the file is missing, and everything is made again.
    """
    records = Path(".snakemake/lidc-cad-records")
    if not records.exists():
        records.parent.mkdir(exist_ok=True)
        records.write_text(uuid.uuid4().hex)
    digest = hashlib.sha256(f"{records.read_text()} {RESULTS}".encode()).hexdigest()
    return f"{WORK}/claim/{digest[:16]}"


CLAIM = claim_file()


include: "experiments.smk"
include: "start.smk"
