"""Made-up studies of images and masks, and reading their sheets without the workflow."""

import nibabel
import numpy as np
import pandas as pd
import PIL.Image

from lidc_cad.core.dataset import TABLES
from lidc_cad.core.names import by_name, dataset_folders
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.settings.dataset import Sheet
from lidc_cad.settings.project import checked
from lidc_cad.steps import ingest_sheet

GRADES = ["1", "2", "3a", "3b", "4"]
SPACING = (2.0, 0.8, 0.8)


def save(path, array, spacing=SPACING):
    """Write a picture, or a volume as DICOM's axes have it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png":
        PIL.Image.fromarray(array.astype(np.uint8)).save(path)
    else:
        affine = np.diag([-spacing[2], -spacing[1], spacing[0], 1])
        kind = np.uint8 if array.dtype == bool else np.float32
        nibabel.save(nibabel.Nifti1Image(array.astype(kind).T, affine), path)
    return path


def ball(radius, centre=(6, 20, 20), shape=(12, 40, 40)):
    offsets = np.indices(shape).T - centre
    return (np.linalg.norm(offsets * SPACING, axis=-1) <= radius).T


def study(folder, patients=6, readers=("Ann", "Bo"), flat=False, seed=0, noise=10, levels=GRADES):
    """Write a nodule for each patient, and return its rows. Larger ones are rated higher."""
    rng, rows, ending = np.random.default_rng(seed), [], ".png" if flat else ".nii"
    for number in range(patients):
        size, name = (number + 0.5) / patients, f"{seed}-{number:03}"
        masks = [ball(3 + 7 * size + 0.7 * at) for at in range(len(readers))]
        image = rng.normal(0, noise, masks[0].shape) + np.where(
            masks[0], *((160, 60) if flat else (30, -800))
        )
        save(folder / f"images/{name}{ending}", image[6].clip(0, 255) if flat else image)
        for reader, mask in zip(readers, masks, strict=True):
            save(folder / f"masks/{name}-{reader}{ending}", 255 * mask[6] if flat else mask)
            rank = np.clip(size + rng.normal(0, 0.12) + 0.15 * (reader == "Bo"), 0, 0.99)
            rows.append(
                {
                    "patient": name,
                    "image": f"images/{name}{ending}",
                    "mask": f"masks/{name}-{reader}{ending}",
                    "reader": reader,
                    "grade": levels[int(rank * len(levels))],
                    "pathology": "malignant" if size + 0.2 * (number % 2) > 0.6 else "benign",
                }
            )
    return pd.DataFrame(rows)


def ingest(folder, rows=None, name="mine", **settings):
    """Run the step on these rows, or on a `table`. Return the data set and the step's last line."""
    if rows is not None:
        rows.to_csv(folder / f"{name}.csv", index=False)
    ratings = {"grade": GRADES} if rows is not None and "grade" in rows else {}
    sheet = checked(
        Sheet, {"name": name, "table": folder / f"{name}.csv", "ratings": ratings, **settings}
    )
    tables, work = dataset_folders(folder / "results", name)
    files = [tables / f"{each}.csv" for each in (*TABLES, "features", "exclusions")]
    (tables / "overlaps.csv").unlink(missing_ok=True)
    outputs = by_name([*files, work / "sheet.json", work / "keys.json"])
    line = ingest_sheet.run(folder / "results", {"code": ""}, sheet.model_dump(), 1, outputs)
    return StoredSheet(folder / "results", name), line


def left_out(dataset):
    return dict(pd.read_csv(dataset.folder / "exclusions.csv").to_numpy())


def features(dataset):
    """Every feature that was measured, by the sheet's row."""
    rows = dataset.annotations.set_index("row")["annotation_id"].sort_index()
    return pd.DataFrame([dataset.measured(key)["features"] for key in rows], rows.index)
