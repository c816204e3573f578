"""The `lidc-cad` command. Heavy libraries are imported only by the subcommand that needs them."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from lidc_cad.errors import InputError


def main(arguments: Sequence[str] | None = None) -> None:
    options = vars(_parser().parse_args(arguments))
    try:
        from lidc_cad.stages.predict import run

        run(**options)
    except (InputError, OSError) as error:
        sys.exit(f"lidc-cad: ERROR: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lidc-cad", description="Lung-nodule research on LIDC-IDRI."
    )
    predict = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "predict",
        help="predict radiologists' ratings of the nodules in a CT",
        description="Predict how LIDC's radiologists would rate each nodule. That is not a "
        "diagnosis, and is for research only.",
    )
    add = predict.add_argument
    add(
        "image",
        type=Path,
        metavar="IMAGE",
        help="a DICOM folder, or a NIfTI, NRRD or MetaImage file",
    )
    add("mask", type=Path, metavar="MASK", help="a volume with one label a nodule, or a DICOM SEG")
    add("--out", type=Path, required=True, metavar="FILE.csv", help="gets a row for each nodule")
    add("--picture", type=Path, metavar="FILE.png", help="also draw each nodule, as PNG or PDF")
    add("--model", type=Path, metavar="FILE.npz", help="from an experiment's models folder")
    add("--coverage", type=float, default=0.9, help="of the conformal set (default: %(default)s)")
    add("--grow", action="store_true", help="add a pixel around each mask, as LIDC's readers drew")
    return parser
