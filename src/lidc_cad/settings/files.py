"""Finding and checking config files, before Snakemake would answer a bad one with a traceback."""

import argparse
import codecs
import sys
from pathlib import Path

import yaml

from lidc_cad.errors import InputError


def own_configs(folder: Path = Path()) -> list[Path]:
    """Return a folder's config/config.yaml, however its name is spelt. There may be several."""
    names = ("config.yaml", "config.yml")
    return sorted(path for path in folder.glob("config/*") if path.name.lower() in names)


def split_arguments(arguments: list[str]) -> tuple[list[Path], list[str]]:
    """Return the config files that Snakemake's arguments name, and the other arguments."""
    parser = argparse.ArgumentParser("lidc-cad run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    given, others = parser.parse_known_args(arguments)
    return list(map(Path, given.configfile)), others


def read_config(path: Path) -> str:
    """Return the text of a sound config file, saved as UTF-8, UTF-16 or Windows-1252."""
    if not path.is_file():
        raise InputError(f"the config file {path} does not exist. Targets go before --configfile.")
    try:
        text = (content := path.read_bytes()).decode()
    except UnicodeDecodeError:
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_wide else "cp1252", errors="replace")
    try:
        # JSON may be indented with tabs, which YAML forbids.
        root = yaml.compose(text.expandtabs() if path.suffix == ".json" else text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}, line {line}, is not YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} is not a YAML file.") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} must hold settings, each written as `key: value`.")
    _check_unique_keys(path, root)
    return text


def check_config(path: Path) -> None:
    """Refuse a file that Snakemake cannot read itself."""
    if read_config(path).encode() != path.read_bytes():
        raise InputError(f"{path} is not UTF-8. Save it as that, or use `lidc-cad run`.")


def check_none_ignored(folder: Path, read: list[Path]) -> None:
    """Refuse a config.yml that lies unread beside the folder's config.yaml."""
    for path in own_configs(folder):
        if not any(map(path.samefile, read)):
            raise InputError(
                f"{path} would be ignored. Move its settings to config.yaml, or use --configfile."
            )


def check_command_line() -> None:
    """Stop Snakemake if a `--configfile` is bad. It reads those before the Snakefile."""
    try:
        for path in split_arguments(sys.argv[1:])[0]:
            check_config(path)
    except (InputError, OSError) as error:
        sys.exit(f"lidc-cad: ERROR: {error}")


def _check_unique_keys(path: Path, root: yaml.Node) -> None:
    """Refuse a key given twice in one map, as all but its last value would be dropped unseen."""
    nodes = [root]
    for node in nodes:
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            children, seen = [value for _, value in node.value], set()
            for key, _ in node.value:
                if str(key.value) in seen:
                    line = key.start_mark.line + 1
                    raise InputError(f"{path}, line {line}: {key.value!r} is given twice.")
                seen.add(str(key.value))
        nodes += [child for child in children if child not in nodes]  # an alias is visited once
