"""`lidc-cad run`: the workflow, from any folder."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.io.atomic import write_bytes
from lidc_cad.runtime.installed import SNAKEFILE
from lidc_cad.settings.files import own_configs, read_config, split_arguments


def run(*, arguments: list[str]) -> None:
    command = snakemake_command(arguments)
    if sys.platform != "win32":
        os.execv(sys.executable, command)  # so that signals reach Snakemake itself
    sys.exit(subprocess.call(command))


def snakemake_command(arguments: list[str]) -> list[str]:
    """Pass the arguments on, with the folder's own config before any that they name."""
    named, others = split_arguments(arguments)
    own = [path for path in own_configs() if path.resolve() not in map(Path.resolve, named)]
    if len(own) > 1:
        raise InputError(f"both {own[0]} and {own[1]} exist. Keep one of them.")

    def has(*options: str) -> bool:
        return any(argument.startswith(options) for argument in others)

    files = [str(_in_utf8(path)) for path in (*own, *named)]
    added = ["--configfile", *files] if files else []
    has_profile = os.environ.get("SNAKEMAKE_PROFILE", "") not in ("", "none")
    if not has_profile and not has("--cores", "-c", "--jobs", "-j", "--profile", "--workflow-pro"):
        added += "--cores", "all"
    return [sys.executable, "-m", "snakemake", "--snakefile", str(SNAKEFILE), *others, *added]


def _in_utf8(path: Path) -> Path:
    """Return a config file, or a copy of it, in UTF-8.

    Snakemake reads no other encoding, so it is given a copy of such a file.
    """
    content = read_config(path).encode()
    if content == path.read_bytes():
        return path
    copy = Path(".snakemake/lidc-cad-configs", hashlib.sha256(content).hexdigest()[:16], path.name)
    write_bytes(content, copy)
    return copy
