"""From a sheet's files to a table of features: beside pyradiomics, and at 10,000 rows.

It writes its tables into docs/speed.md, and needs Linux.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import PIL.Image
from run import write
from waits import Wait, workflow

from lidc_cad.datasets.lidc.reader import read_lidc
from lidc_cad.io.images import read_image
from lidc_cad.nodules.masks import slice_masks

SCANS = 6
BATCH = "import sys; from radiomics.scripts import parse_args; sys.exit(parse_args())"


def whole_scans(images: Path, folder: Path) -> pd.DataFrame:
    """Save some of LIDC's scans as NIfTI, with a whole mask for each reader's outline."""
    lidc, rows, rng = read_lidc()[0], [], np.random.default_rng(0)
    single = lidc.scans.drop_duplicates("patient_id", keep=False)["patient_id"]
    for patient, own in lidc.annotations[lidc.annotations["patient_id"].isin(single)].groupby(
        "patient_id"
    ):
        if len({row[0] for row in rows}) == SCANS:
            break
        if not (images / patient).exists():
            continue
        image = read_image(images / patient, own["series_uid"].iloc[0])
        affine = np.diag([-1, -1, 1, 1]) @ image.affine(0)[:, [2, 1, 0, 3]]
        hu = np.nan_to_num([image.read(at) for at in range(len(image.origins))], nan=-1000)
        hu += rng.normal(0, 15, hu.shape)  # or a blank stand-in would unpack faster than real CT
        nibabel.save(nibabel.Nifti1Image(hu.astype("i2").T, affine), folder / f"{patient}.nii.gz")
        for key in own["annotation_id"]:
            voxels = np.zeros(hu.shape, np.uint8)
            for z, (top, left, pixels) in slice_masks(lidc.contours[key]).items():
                place = voxels[np.abs(image.heights - z).argmin(), top:, left:]
                place[: len(pixels), : pixels.shape[1]] = pixels
            nibabel.save(nibabel.Nifti1Image(voxels.T, affine), folder / f"{key}.nii.gz")
            rows.append((patient, folder / f"{patient}.nii.gz", folder / f"{key}.nii.gz"))
    return pd.DataFrame(rows, columns=["patient", "image", "mask"])


def tumours(source: Path, count: int) -> pd.DataFrame:
    """Repeat the tumours under other ids. A spacing of their own makes each row a new one."""
    rows = pd.read_csv(source / "tumours.csv").sample(count, replace=True, random_state=0)
    files = {key: [source / name for name in rows[key]] for key in ("image", "mask")}
    return pd.DataFrame({"patient": range(count), **files, "copy": 1 + np.arange(count) / 1e6})


def ultrasound(source: Path, folder: Path) -> pd.DataFrame:
    """Save BrEaST in grey, as pyradiomics reads no colour."""
    masks = sorted(source.rglob("*_tumor.png"))
    for mask in masks:
        PIL.Image.open(mask).convert("L").point(lambda grey: int(grey > 0)).save(folder / mask.name)
        image = mask.with_name(mask.name.replace("_tumor", ""))
        PIL.Image.open(image).convert("L").save(folder / image.name)
    rows = [(m.stem, folder / m.name.replace("_tumor", ""), folder / m.name) for m in masks]
    return pd.DataFrame(rows, columns=["patient", "image", "mask"])


def ours(folder: Path, rows: pd.DataFrame, results: str, modality: str = "ct") -> Wait:
    rows.to_csv(folder / "sheet.csv", index=False)
    sheet = {"table": "sheet.csv", "modality": modality}
    sheet |= {"spacing": {"column": "copy"}} if "copy" in rows else {}
    tables = ["features.csv", *["features_3d/largest.csv"] * (modality == "ct")]
    targets = [f"{results}/datasets/mine/{name}" for name in tables]
    return workflow(folder, *targets, results=results, datasets={"mine": sheet}, run=["mine"])


def theirs(python: Path, folder: Path, rows: pd.DataFrame, modality: str) -> float:
    rows[["image", "mask"]].set_axis(["Image", "Mask"], axis=1).to_csv(
        folder / "batch.csv", index=False
    )
    is_ct = modality == "ct"
    families = dict.fromkeys(["shape" if is_ct else "shape2D", "firstorder", "glcm"])
    setting = {} if is_ct else {"force2D": True, "normalize": True, "binCount": 32}
    (folder / "settings.json").write_text(
        json.dumps({"featureClass": families, "setting": setting | {"label": 1}})
    )
    (folder / "theirs.csv").unlink(missing_ok=True)
    options = ["--param", "settings.json", "--jobs", "2", "--out", "theirs.csv", "--format", "csv"]
    started = time.monotonic()
    subprocess.run(
        [python, "-c", BATCH, "batch.csv", *options], cwd=folder, check=True, capture_output=True
    )
    seconds = time.monotonic() - started
    assert pd.read_csv(folder / "theirs.csv")["original_glcm_Contrast"].count() > 0.9 * len(rows)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="LIDC's DICOM, in TCIA's layout")
    parser.add_argument(
        "tumours", type=Path, help="a folder of CT cubes and masks, with tumours.csv"
    )
    parser.add_argument("breast", type=Path, help="BrEaST's folder")
    parser.add_argument("python", type=Path, help="one that has pyradiomics")
    images, cubes, breast, python = (path.absolute() for path in vars(parser.parse_args()).values())
    with tempfile.TemporaryDirectory() as name:
        folder, races = Path(name), []
        ours(folder, tumours(cubes, 4), "compiling")
        for number, (what, rows, modality) in enumerate(
            [
                (f"{SCANS} whole CT scans", whole_scans(images, folder), "ct"),
                ("64 mm cubes of CT", tumours(cubes, 1000), "ct"),
                ("BrEaST's ultrasound", ultrasound(breast, folder), "us"),
            ]
        ):
            mine, peer = (
                ours(folder, rows, f"race{number}", modality).seconds,
                theirs(python, folder, rows, modality),
            )
            races.append(
                [what, f"{len(rows):,}", f"{mine:.1f}", f"{peer:.1f}", f"{peer / mine:.1f}x"]
            )
        write("sheets", ["Files", "Rows", "Ours, s", "pyradiomics, s", "Ratio"], races)
        many = tumours(cubes, 10_010)
        waits = {
            "1,000": ours(folder, many[:1000], "fewer"),
            "10,000": ours(folder, many[:10_000], "many"),
            "Ten more": ours(folder, many, "many"),
        }
        sizes = [
            [what, f"{wait.seconds:.1f}", f"{wait.gigabytes:.2f}"] for what, wait in waits.items()
        ]
        write("rows", ["Rows", "Seconds", "Peak GB"], sizes)


if __name__ == "__main__":
    main()
