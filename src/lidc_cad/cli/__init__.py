"""The `lidc-cad` command. Heavy libraries are imported only by the subcommand that needs them."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lidc_cad.errors import InputError
from lidc_cad.runtime.jobs import load_run
from lidc_cad.settings.model_classes import BELIEF_CLASSES, PAPER_CLASSES

_Add = Callable[..., Any]
_DATASET = "one of the run's `datasets` (default: LIDC, or else the only one with that rating)"


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the `lidc-cad` command.

    A subcommand's options are the arguments of `run` in the module of its name.
    """
    options: dict[str, Any]
    given = list(sys.argv[1:] if arguments is None else arguments)
    if given[:1] == ["run"] and given[1:] not in (["-h"], ["--help"]):
        options = {"command": "run", "arguments": given[1:]}
    else:
        options = vars(_parser().parse_args(given))
    try:
        load_run(f"lidc_cad.cli.{options.pop('command')}")(**options)
    except (InputError, OSError) as error:
        sys.exit(f"lidc-cad: ERROR: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lidc-cad", description="Lung-nodule research on LIDC-IDRI."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for define in (_run, _init, _predict, _score, _tournament, _export):
        description = define.__doc__ or ""
        command = commands.add_parser(
            define.__name__[1:], help=description.partition("\n")[0], description=description
        )
        define(command.add_argument)
    return parser


def _run(add: _Add) -> None:
    """Run the workflow into ./results, with config/config.yaml if this folder has one."""
    add(
        "arguments",
        nargs="*",
        metavar="...",
        help="for Snakemake, such as --cores 2, --configfile FILE or -n",
    )


def _init(add: _Add) -> None:
    """Write config/config.yaml to edit, and example configs."""
    add(
        "folder", type=Path, nargs="?", default=Path(), metavar="FOLDER", help="(default: this one)"
    )
    add(
        "--sheet",
        action="store_true",
        help="start a study of your own images: a sheet and its config",
    )


def _predict(add: _Add) -> None:
    """Predict how LIDC's radiologists would rate each nodule in a CT.

    With --model, predict what that model learnt, on the modality that it learnt from.
    That is not a diagnosis, and is for research only.
    """
    add(
        "image",
        type=Path,
        nargs="?",
        metavar="IMAGE",
        help="a DICOM folder or multi-frame file, or a NIfTI, NRRD, MetaImage or 2D file",
    )
    add(
        "mask",
        type=Path,
        nargs="?",
        metavar="MASK",
        help="a volume with one label a nodule, or a DICOM SEG or RTSTRUCT",
    )
    add(
        "--at",
        type=float,
        nargs=3,
        metavar=("X", "Y", "Z"),
        help="in place of MASK: a point in the nodule, in DICOM's patient coordinates",
    )
    add("--diameter", type=float, metavar="MM", help="of the nodule at that point, if known")
    add(
        "--table",
        type=Path,
        metavar="SHEET",
        help="many at once: patient, image, and mask or x, y, z",
    )
    add("--images", type=Path, metavar="DIR", help="where its paths start, or its series are found")
    add("--out", type=Path, required=True, metavar="FILE.csv", help="gets a row for each nodule")
    add("--picture", type=Path, metavar="FILE.png", help="draw the first 30 nodules, as PNG or PDF")
    add("--pictures", type=Path, metavar="DIR", help="draw every nodule, each in its own file")
    add("--save-masks", type=Path, metavar="DIR", help="write each outline, on its image's grid")
    add("--cores", type=_whole, metavar="N", help="for --table (default: all)")
    add(
        "--model",
        type=Path,
        metavar="MODEL",
        help="best (default), readable, or a file from an experiment's models folder",
    )
    add("--pixel-size", type=float, metavar="MM", help="of a 2D image whose file has none")
    add("--coverage", type=float, default=0.9, help="of the conformal set (default: %(default)s)")
    add(
        "--label",
        action="append",
        default=[],
        metavar="NUMBER_OR_NAME",
        help="a region of the mask to predict; may be repeated (default: all)",
    )
    add(
        "--grow",
        action="store_true",
        help="add a pixel around each mask, as LIDC's readers drew (default: the image decides)",
    )


def _score(add: _Add) -> None:
    """Score another model's predictions of a data set's nodules."""
    add(
        "file",
        type=Path,
        metavar="FILE.csv",
        help="nodule_id with p1..p5 or probability, or a table from predict",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="gets the tables and a figure")
    add(
        "--rating",
        metavar="RATING",
        help="what was predicted (default: malignancy, or a sheet's only rating)",
    )
    add("--dataset", metavar="NAME", help=_DATASET)
    add(
        "--results",
        type=Path,
        metavar="DIR",
        help="a run to take labels from and to compare with (default: results, if it is there)",
    )
    add("--seed", type=_whole, default=2012, help="of the resamples (default: %(default)s)")


def _tournament(add: _Add) -> None:
    """Run Wichard et al.'s ensemble tournament on a table with two classes."""
    names = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    add("table", metavar="TABLE", help="a sheet with a row for each case: .csv, .xls or .xlsx")
    add("--target", required=True, metavar="COLUMN", help="the outcome")
    add("--out", type=Path, required=True, metavar="DIR", help="gets the tables and figures")
    add("--features", **names, help="columns to learn from (default: all but ids and giveaways)")
    add("--ignore", **names, help="columns to leave out")
    add("--positive", metavar="CLASS", help="(default: yes, 1, malignant or the like)")
    add(
        "--patient",
        metavar="COLUMN",
        help="rows that share it stay on one side; or none (default: every id column)",
    )
    add("--missing", nargs="*", metavar="CODE", help="numbers that mean missing; alone, none do")
    add(
        "--models",
        **names,
        help=f"of {', '.join(PAPER_CLASSES + BELIEF_CLASSES)} (default: the first 8)",
    )
    add("--repeats", type=_whole, metavar="N", help="(default: 20)")
    add("--rounds", type=_whole, metavar="N", help="the winners in an ensemble (default: 11)")
    add("--validation", type=float, metavar="SHARE", help="held out in a repeat (default: 0.2)")
    add("--seed", type=_whole, default=2012, help="(default: %(default)s)")
    add("--cores", type=_whole, metavar="N", help="(default: all)")


def _export(add: _Add) -> None:
    """Write each nodule's masks, p-map and patch as NIfTI, with soft labels and folds."""
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--images", type=Path, metavar="DIR", help="LIDC's DICOM or volumes; without, no patches")
    add("--results", type=Path, metavar="DIR", help="a run to take nodules from (default: LIDC's)")
    add("--cohort", help="all (default), first_release, or a file of patients or series")
    add("--dataset", metavar="NAME", help=_DATASET)
    add("--rating", metavar="RATING", help="(default: malignancy, or a sheet's only rating)")
    add("--min-readers", type=_whole, metavar="N", help="(default: 1)")
    add("--folds", type=_whole, metavar="N", help="by patient (default: 10)")
    add("--margin", type=_whole, metavar="N", help="pixels around (default: 10)")
    add("--extra-slices", type=_whole, metavar="N", help="above and below (default: 0)")
    add(
        "--size", type=_whole, metavar="N", help="write cubes of this many voxels a side, not boxes"
    )
    add("--spacing", type=float, metavar="MM", help="between a cube's voxels (default: 1)")
    add("--mask", choices=("with_outline", "inside_outline"), help="(default: with_outline)")
    add("--all-readers", action="store_true", help="give readers who drew nothing an empty mask")
    add("--non-nodules", action="store_true", help="add the non-nodule marks as negative cubes")
    add("--cores", type=_whole, metavar="N", help="(default: all)")
    add("--seed", type=_whole, default=2012, help="(default: %(default)s)")


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)
