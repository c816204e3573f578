"""`lidc-cad predict`: a scan with its mask or a point, or a sheet of those, to predictions."""

import sys
from pathlib import Path

import pandas as pd

from lidc_cad.errors import InputError
from lidc_cad.io.ledger import Ledger
from lidc_cad.io.scans import ScanOpener
from lidc_cad.io.tables import write_csv
from lidc_cad.nodules.drawings import Drawing
from lidc_cad.prediction.batch import Options, predict_drawing, predict_rows, save_picture
from lidc_cad.prediction.model_file import load_model, model_path
from lidc_cad.prediction.report import notice
from lidc_cad.prediction.saved import SavedModel
from lidc_cad.prediction.sheets import rows_to_predict
from lidc_cad.results.earlier_outputs import adopt_earlier_outputs
from lidc_cad.runtime.messages import counted, log_to

_SHOWN = 20  # rows of the table, and lines of each kind of message


def run(
    *,
    image: Path | None,
    mask: Path | None,
    at: list[float] | None,
    diameter: float | None,
    table: Path | None,
    images: Path | None,
    out: Path,
    picture: Path | None,
    pictures: Path | None,
    save_masks: Path | None,
    model: Path | None,
    coverage: float,
    label: list[str],
    grow: bool,
    pixel_size: float | None,
    cores: int | None,
) -> None:
    faults = {
        "give IMAGE with MASK or --at, or else --table.": [bool(image), bool(mask) + bool(at)]
        != [not table] * 2,
        "--diameter goes with --at. A sheet has the column diameter_mm.": diameter is not None
        and not at,
        "--label goes with MASK. A sheet has the column label.": label and not mask,
        "--pixel-size goes with MASK. A sheet has the column spacing.": pixel_size is not None
        and not mask,
        "--images goes with --table.": images and not table,
        "--pixel-size and --diameter must be millimetres above 0.": any(
            each is not None and not 0 < each < 1000 for each in (pixel_size, diameter)
        ),
    }
    for fault in filter(faults.__getitem__, faults):
        raise InputError(fault)
    _check_outputs(out, picture, [path for path in (image, mask, table) if path])
    options = Options(load_model(model_path(model)), coverage, grow, save_masks, pictures)
    with log_to("lidc-cad"):
        if table:
            rows = rows_to_predict(table, images)
            predictions, nodules = predict_rows(rows, options, cores, keep=bool(picture))
        else:
            point = (at[0], at[1], at[2]) if at else None
            drawing = Drawing(
                str(image), str(mask or ""), tuple(label), point, diameter, pixel_size
            )
            opener = ScanOpener(options.model.modality)
            predictions, nodules = predict_drawing(
                drawing, "", out.stem, options, opener, is_one=False
            )
    done = predictions[predictions["error"] == ""] if table else predictions
    if done.empty:
        raise InputError(
            f"no row of {table} could be predicted. In the first, {predictions['error'][0]}."
        )
    with Ledger(out.parent).writing([out]):
        write_csv(predictions, out, float_format="%.9g")
    if picture and nodules:
        with Ledger(picture.parent).writing([picture]):
            save_picture(nodules, done, options.model, picture)
    _show(predictions, done, options.model, out)


def _check_outputs(out: Path, picture: Path | None, inputs: list[Path]) -> None:
    for option, path, endings in (
        ("--out", out, [".csv"]),
        ("--picture", picture, [".png", ".pdf"]),
    ):
        if path and path.suffix.lower() not in endings:
            raise InputError(f"{option} {path} must end in {' or '.join(endings)}.")
        if path and any(path.resolve().is_relative_to(given.resolve()) for given in inputs):
            raise InputError(f"{option} {path} is an input, or inside one. Choose another place.")
    adopt_earlier_outputs(Ledger(out.parent), "predict", out, [out])
    for path in filter(None, (out, picture)):
        if path.is_file() and not path.stat().st_size:  # as `mktemp` leaves one
            Ledger(path.parent).enter(path)
        Ledger(path.parent).check([path])


def _show(predictions: pd.DataFrame, done: pd.DataFrame, model: SavedModel, out: Path) -> None:
    shown = done.loc[:, :"conformal_set"].dropna(axis=1, how="all").head(_SHOWN)
    print(
        shown.assign(label=shown["label"].astype(int)).to_string(index=False, float_format="%.2f")
    )
    unit = "row" if "row" in done else "label"
    for row in done.head(_SHOWN).to_dict("records") if "path" in done else ():
        print(f"The path of {unit} {row[unit]:g}: {row['path']}.")
    if "path" in done and done["edge_offset"].any():
        print("Those values are of the mask with its edge placed from the image.")
    for row in done[done["warnings"] != ""].head(_SHOWN).to_dict("records"):
        _warn(f"{unit} {row[unit]} is unlike the training data: {row['warnings']}")
    if len(failed := predictions.drop(done.index)):
        for row in failed.head(_SHOWN).to_dict("records"):
            _warn(f"row {row['row']} is left out: {row['error']}")
        _warn(f"rows left out: {len(failed):,}. The column `error` has each one's reason.")
    if seen := done["in_training"].sum():
        print(f"In the model's training data, so no test of it: {counted(int(seen), 'nodule')}.")
    print(f"Wrote {counted(len(done), 'prediction')} to {out}. Ratings: {model.scale.meaning}.")
    print(notice(model))


def _warn(message: str) -> None:
    print(f"WARNING: {message}", file=sys.stderr)
