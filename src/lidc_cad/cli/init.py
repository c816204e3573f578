"""`lidc-cad init`: a config to edit, the examples and the Slurm profile."""

import os
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.io.atomic import write_bytes
from lidc_cad.runtime.installed import CONFIG, ROOT, SNAKEFILE
from lidc_cad.settings.files import own_configs

_SLURM = "profiles/slurm/config.yaml"


def run(*, folder: Path) -> None:
    for path in own_configs(folder):
        raise InputError(f"{path} exists already. Edit it, or move it away first.")
    schema = "workflow/schemas/config.schema.json"
    configs = (ROOT / CONFIG, *sorted((ROOT / "config/examples").glob("*.yaml")))
    copies = {folder / source.relative_to(ROOT): source for source in configs}
    copies[folder / _SLURM] = SNAKEFILE.parent / _SLURM
    for target, source in copies.items():
        if not os.path.lexists(target):
            text = source.read_text(encoding="utf-8").replace("snakemake --", "lidc-cad run --")
            write_bytes(text.replace(f"../{schema}", (ROOT / schema).as_uri()).encode(), target)
    print(f"Wrote {folder / CONFIG} and examples beside it. Edit it, then: lidc-cad run --cores 2")
