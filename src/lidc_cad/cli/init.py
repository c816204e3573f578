"""`lidc-cad init`: a config to edit, the examples and the Slurm profile."""

import os
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.io.atomic import write_bytes
from lidc_cad.runtime.installed import CONFIG, ROOT, SNAKEFILE
from lidc_cad.settings.files import own_configs

_SLURM, _SHEET = "profiles/slurm/config.yaml", "sheet.csv"


def run(*, folder: Path, sheet: bool) -> None:
    for path in own_configs(folder):
        raise InputError(f"{path} exists already. Edit it, or move it away first.")
    schema = "workflow/schemas/config.schema.json"
    configs = (ROOT / CONFIG, *sorted((ROOT / "config/examples").glob("*.yaml")))
    copies = {folder / source.relative_to(ROOT): source for source in configs}
    if sheet:
        if os.path.lexists(folder / _SHEET):
            raise InputError(f"{folder / _SHEET} exists already. Move it away first.")
        start = ROOT / "config/own_data"
        copies = {folder / CONFIG: start / CONFIG.name, folder / _SHEET: start / _SHEET}
    copies[folder / _SLURM] = SNAKEFILE.parent / _SLURM
    for target, source in copies.items():
        if not os.path.lexists(target):
            text = source.read_text(encoding="utf-8").replace("snakemake --", "lidc-cad run --")
            write_bytes(text.replace(f"../{schema}", (ROOT / schema).as_uri()).encode(), target)
    wrote = f"{folder / _SHEET}. Edit both" if sheet else "examples beside it. Edit it"
    print(f"Wrote {folder / CONFIG} and {wrote}, then: lidc-cad run --cores 2")
