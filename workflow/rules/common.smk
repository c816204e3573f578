"""The checked settings, the folders, and the helpers that the rules share."""

import sys
from contextlib import contextmanager
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.features import ONE_READER, PANEL_REGIONS
from lidc_cad.formats import FIGURE, TABLE, features_file
from lidc_cad.settings import MASKS, load_settings
from lidc_cad.sources.config_files import check_config, check_none_ignored
from lidc_cad.stages.code_version import PACKAGE, code_version


@contextmanager
def stopping_on_bad_input():
    try:
        yield
    except InputError as error:
        sys.exit(f"lidc-cad: ERROR in the config:\n{error}")


DEFAULTS = Path(str(workflow.current_basedir)).parents[1] / "config" / "config.yaml"
with stopping_on_bad_input():
    check_config(DEFAULTS)


configfile: str(DEFAULTS)


with stopping_on_bad_input():
    for path in map(Path, workflow.configfiles):
        check_config(path)
    check_none_ignored(DEFAULTS.parents[1], list(map(Path, workflow.configfiles)))
    SETTINGS = load_settings(config)

RESULTS = SETTINGS.results
DATA = f"{RESULTS}/data"
WORK = f"{RESULTS}/.work"
LOGS = f"{RESULTS}/logs"
EXPERIMENT = f"{RESULTS}/{{experiment}}"

FEATURES = {mask: f"{DATA}/{features_file(mask)}" for mask in MASKS}
SOLIDS = f"{DATA}/{features_file('{region}')}"
REGIONS = (ONE_READER, *PANEL_REGIONS)
ENVIRONMENT = "../../environment.yml"
STAGE = "../scripts/stage.py"
ALL_CORES = 64  # Snakemake lowers this to --cores


wildcard_constraints:
    experiment="|".join(SETTINGS.experiments),
    region="|".join(REGIONS),


def stage(name):
    """Name a rule's module in lidc_cad.stages. Editing its code changes this param."""
    return {"name": name, "code": code_version(name), "results": RESULTS}


def text(value):
    """Pass a user's text as a param without its braces being taken for wildcards."""
    return lambda wildcards: value


def table(stem):
    paths = [stem + ending for ending in TABLE]
    return [report(paths[0], category=category(stem), subcategory="Tables"), *paths[1:]]


def figure(stem):
    """Its caption is the file in workflow/report that has its name."""
    paths, name = [stem + ending for ending in FIGURE], Path(stem).name
    caption = f"../report/{'data_' * stem.startswith(f'{DATA}/')}{name}.rst"
    return [report(paths[0], caption, category(stem), subcategory="Figures"), *paths[1:]]


def category(stem):
    folder, _, rest = stem.removeprefix(f"{RESULTS}/").partition("/")
    return folder if rest else "All experiments"
