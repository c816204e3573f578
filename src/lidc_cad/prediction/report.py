"""The table of predictions for a user's nodules."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from lidc_cad.core.records import LUNG_BELOW
from lidc_cad.core.scale import OUTCOME
from lidc_cad.errors import InputError
from lidc_cad.evaluation.identity import feature_identity
from lidc_cad.features.region_3d import REACH
from lidc_cad.prediction.edges import moved, offset_weights
from lidc_cad.prediction.nodules import Nodule
from lidc_cad.prediction.saved import SavedModel

_DRIVERS = 5
_USUAL_OUTLIERS = 0.05  # the share of features that may lie outside the training range
_USUAL_SPACING = 1.2  # times beyond the training range; the 1 mm of most cubes is within it
_LEAST_MARGIN = 2  # pixels of image around the mask; with these the prediction hardly moves


def notice(model: SavedModel) -> str:
    if model.scale.name == OUTCOME:
        return "Predicts the outcome in its training data. For research only, not for diagnosis."
    readers, rating = (
        "radiologists" if model.is_from_lidc else "readers",
        model.scale.name.replace("_", " "),
    )
    return f"Predicts {readers}' {rating} ratings, not a diagnosis. For research only."


def model_inputs(nodule: Nodule, offsets: dict[int, float], with_outline: bool = True) -> pd.Series:
    """Return the weighted mean of a nodule's features, with its edge moved by each offset."""
    masks = map(nodule.moved, offsets)
    measured = pd.DataFrame(
        m.features if with_outline else m.features_inside_outline for m in masks
    )
    return measured.mul(list(offsets.values()), axis=0).sum()


def leading_columns(model: SavedModel) -> list[str]:
    first = ["patient", "mean_rating", "p_high", "diameter_mm", "label", *model.scale.columns]
    return [*first, "conformal_set", "coverage", "in_training", "warnings", "error"]


def predict_nodules(
    model: SavedModel,
    nodules: Sequence[Nodule],
    coverage: float = 0.9,
    place_edges: bool = True,
    patient: str = "",
) -> pd.DataFrame:
    """Return a row for each nodule: its prediction, then all the features of its own mask.

    The model sees each mask with its edge where the image suggests that a LIDC reader would have
    drawn it. Without `place_edges`, the masks are known to include that line.
    """
    features = pd.DataFrame(nodule.features for nodule in nodules)
    if lacking := [name for name in model.feature_names if name not in features]:
        hint = " without --pixel-size" * lacking[0].startswith("mm_")
        raise InputError(
            f"the model needs {lacking[0]}, which cannot be measured on this image{hint}."
        )
    offsets = [
        offset_weights(n.patch.pixels, n.patch.mask) if place_edges else {0: 1.0} for n in nodules
    ]
    with_outline = model.about.get("mask") != "inside_outline"
    inputs = pd.DataFrame(
        model_inputs(nodule, weights, with_outline)
        for nodule, weights in zip(nodules, offsets, strict=True)
    )
    X = inputs[model.feature_names].to_numpy()
    shares = model.fitted.predict(X)
    ratings = np.array(model.scale.labels)
    separator = "; " if " " in "".join(ratings) else " "
    scale, facts = model.scale, pd.DataFrame([nodule.facts for nodule in nodules])
    columns = {
        "patient": patient or facts.get("patient", ""),
        "mean_rating": shares @ scale.values if scale.ordered else np.nan,
        "p_high": shares @ np.isin(scale.levels, scale.high) if scale.ordered else np.nan,
        "diameter_mm": facts.get("diameter_mm", np.nan),
        "label": [nodule.region.label for nodule in nodules],
        **dict(zip(model.scale.columns, shares.T, strict=True)),
        "conformal_set": [separator.join(ratings[row]) for row in model.sets(shares, coverage)],
        "coverage": coverage,
        "in_training": [
            model.has_seen([*n.identities, patient, feature_identity(n.features)]) for n in nodules
        ],
        "name": [nodule.region.name for nodule in nodules],
        "edge_offset": [round(sum(k * w for k, w in each.items()), 2) for each in offsets],
        **({"path": list(map(model.path, X))} if hasattr(model.fitted.estimator, "tree_") else {}),
        "drivers": [_drivers(model, row) for row in X],
        "warnings": [
            "; ".join(_warnings(model, nodule, values))
            for nodule, (_, values) in zip(nodules, inputs.iterrows(), strict=True)
        ],
        "notice": notice(model),
    }
    rest = facts.drop(columns=list(columns), errors="ignore")
    return pd.concat([pd.DataFrame(columns), rest, features], axis=1)


def _drivers(model: SavedModel, row: np.ndarray) -> str:
    effects = model.effects(row)
    strongest = np.argsort(-np.abs(effects), kind="stable")[:_DRIVERS]
    return "; ".join(
        f"{model.feature_names[at]} {effects[at]:+.3f}" for at in strongest if effects[at]
    )


def _warnings(model: SavedModel, nodule: Nodule, values: pd.Series) -> Iterator[str]:
    """Say how this nodule is unlike the training data."""
    for name, value in dict.fromkeys(
        zip(("slice", "pixel", "pixel"), nodule.patch.spacing, strict=True)
    ):
        low, high = model.about["spacing"].get(name, (0, np.inf))
        if "mm" in nodule.families and not low / _USUAL_SPACING <= value <= high * _USUAL_SPACING:
            yield f"{name} spacing of {value:.3g} mm, where training had {low:.3g} to {high:.3g}"
    row = values[model.feature_names].to_numpy()
    unusual = model.unusual(row)
    if len(unusual) > _USUAL_OUTLIERS * len(row):
        yield f"{len(unusual)} features outside the training range, such as {unusual[0]}"
    if nodule.pieces > 1:
        yield f"{nodule.pieces} separate pieces measured as one nodule"
    if model.is_from_lidc:
        yield from _unlike_a_lung_nodule(nodule, values)


def _unlike_a_lung_nodule(nodule: Nodule, values: pd.Series) -> Iterator[str]:
    rows, columns = np.nonzero(nodule.patch.mask.any(axis=0))
    down, across = (slice(each.min() - REACH, each.max() + REACH + 1) for each in (rows, columns))
    around = nodule.patch.pixels[:, down, across][~nodule.patch.mask[:, down, across]]
    if not (around < LUNG_BELOW).any():
        yield "no lung around it"
    if np.isnan(nodule.patch.pixels[moved(nodule.patch.mask, _LEAST_MARGIN)]).any():
        yield f"the image ends within {_LEAST_MARGIN} pixels of it"
    if values["margin_radial_gradient"] < 0.05 or values["margin_gradient"] < 60:
        yield "its edge follows nothing in the image, so the mask may be misplaced or flipped"
    if values["size3d_height"] < values["mm_equivalent_diameter"] / 4:
        yield "far wider than high, so the mask may lack slices"
