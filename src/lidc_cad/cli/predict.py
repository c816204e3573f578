"""`lidc-cad predict`: a user's scan and mask to a table of predictions."""

import sys
from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.io.ledger import Ledger
from lidc_cad.io.tables import write_csv
from lidc_cad.prediction.model_file import SHIPPED, load_model
from lidc_cad.prediction.nodules import read_nodules
from lidc_cad.prediction.report import notice, predict_nodules
from lidc_cad.results.earlier_outputs import adopt_earlier_outputs


def run(
    *,
    image: Path,
    mask: Path,
    out: Path,
    picture: Path | None,
    model: Path | None,
    coverage: float,
    label: list[str],
    grow: bool,
    pixel_size: float | None,
) -> None:
    if pixel_size is not None and not 0 < pixel_size < 1000:
        raise InputError(f"--pixel-size must be millimetres above 0, not {pixel_size}.")
    if not 0 < coverage <= 0.999:
        raise InputError(f"--coverage must be above 0 and at most 0.999, not {coverage}.")
    for option, path, endings in (
        ("--out", out, [".csv"]),
        ("--picture", picture, [".png", ".pdf"]),
    ):
        if path and path.suffix.lower() not in endings:
            raise InputError(f"{option} {path} must end in {' or '.join(endings)}.")
        if path and any(path.resolve().is_relative_to(given.resolve()) for given in (image, mask)):
            raise InputError(f"{option} {path} is inside an input. Choose another place.")

    adopt_earlier_outputs(Ledger(out.parent), "predict", out, [out])
    for path in filter(None, (out, picture)):
        if path.is_file() and not path.stat().st_size:  # as `mktemp` leaves one
            Ledger(path.parent).enter(path)
        Ledger(path.parent).check([path])

    saved = load_model(model or SHIPPED)
    nodules = read_nodules(saved, image, mask, label, pixel_size)
    if grow:
        nodules = [nodule.moved(1) for nodule in nodules]
    predictions = predict_nodules(
        saved, nodules, coverage, place_edges=saved.is_from_lidc and not grow
    )
    scale = saved.scale.meaning
    with Ledger(out.parent).writing([out]):
        write_csv(predictions, out, float_format="%.9g")
    if picture:
        from lidc_cad.prediction.picture import picture as draw
        from lidc_cad.reporting.style import save_pdf, save_png

        save = save_pdf if picture.suffix.lower() == ".pdf" else save_png
        with Ledger(picture.parent).writing([picture]):
            save(draw(nodules, predictions, saved), picture)

    print(predictions.loc[:, :"conformal_set"].to_string(index=False, float_format="%.2f"))
    for row in predictions[predictions["warnings"] != ""].itertuples():
        print(
            f"WARNING: label {row.label} is unlike the training data: {row.warnings}",
            file=sys.stderr,
        )
    print(f"Ratings: {scale}.")
    print(notice(saved))
