"""Predictions in Python: `lidc_cad.predict`."""

from pathlib import Path

import pandas as pd

from lidc_cad.prediction.batch import Options, predict_rows
from lidc_cad.prediction.model_file import load_model, model_path
from lidc_cad.prediction.sheets import rows_to_predict


def predict(
    table: str | Path | pd.DataFrame,
    images: str | Path | None = None,
    model: str | Path | None = None,
    coverage: float = 0.9,
    grow: bool = False,
    save_masks: str | Path | None = None,
    pictures: str | Path | None = None,
    cores: int | None = None,
) -> pd.DataFrame:
    """Predict the readers' ratings for each row of a sheet, from its mask or its point.

    Parameters
    ----------
    table : path or DataFrame
        With the columns `patient`, `image`, and either `mask` or `x`, `y` and `z`. It may have
        `label` and `diameter_mm`. LUNA16's titles serve too.
    images : path, optional
        Where relative paths start, and where images are found by their series UID. By default the
        table's folder.
    model : "best", "readable" or path, optional
        One of the two that ship, or a file from an experiment's models folder. By default "best".
    coverage : float
        Of the conformal sets.
    grow : bool
        Whether the masks are known to stop at the nodule's edge.
    save_masks, pictures : path, optional
        Folders that get each outline on its image's grid, and a picture of it over the image.
    cores : int, optional
        By default, all.

    Returns
    -------
    DataFrame
        A row for each of the table's, in its order. One that failed has its reason in `error`.

    Examples
    --------
    >>> rows = pd.DataFrame({"patient": ["A"], "image": "lost.nii", "x": 1, "y": 2, "z": 3})
    >>> predict(rows)[["patient", "error"]].to_numpy().tolist()
    [['A', 'lost.nii does not exist']]
    """
    folders = [Path(each).expanduser() if each else None for each in (images, save_masks, pictures)]
    options = Options(load_model(model_path(model)), coverage, grow, *folders[1:])
    return predict_rows(rows_to_predict(table, folders[0]), options, cores)[0]
