"""`lidc-cad export`: a cohort as NIfTI files, for training networks."""

import gzip
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nibabel
import numpy as np
import pandas as pd

from lidc_cad.api import LoadedCohort, load
from lidc_cad.core.records import Exclusion
from lidc_cad.errors import InputError
from lidc_cad.features.region_2d import AIR
from lidc_cad.io.atomic import write_bytes
from lidc_cad.io.tables import write_csv, write_exclusions
from lidc_cad.runtime.messages import log, log_to, with_progress


def run(*, out: Path, images: Path | None, margin: int, extra_slices: int, **given: Any) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"--out {out} must be a new or empty folder.")
    if images and out.resolve().is_relative_to(images.resolve()):
        raise InputError(f"--out {out} is inside the input {images}. Choose another.")
    cohort = load(images=images, **{key: v for key, v in given.items() if v is not None})
    cohort.masks(cohort.nodules.index[0], margin, extra_slices)  # refuses bad options at once
    table = cohort.folds.join(cohort.labels).join(cohort.nodules[["n_readers", "diameter_mm"]])
    written, left_out = {}, []
    with log_to("lidc-cad"):
        for key in with_progress(cohort.nodules.index, len(cohort.nodules), "exporting"):
            try:
                written[key] = _write_nodule(cohort, key, out, margin, extra_slices)
            except InputError as error:
                left_out.append(Exclusion(key, str(error)))
            except OSError as error:
                raise OSError(f"{error}. The export in {out} is unfinished; delete it.") from error
        if not written:
            raise InputError(f"no nodule could be exported. The first: {left_out[0].reason}.")
        if left_out:
            log.warning("WARNING: nodules left out: %d; see exclusions.csv", len(left_out))
    table = table.join(pd.DataFrame(written.values(), list(written)), how="inner")
    write_exclusions(
        [*left_out, *map(Exclusion._make, cohort.exclusions.to_numpy())], out / "exclusions.csv"
    )
    write_csv(table.reset_index(names="nodule_id"), out / "labels.csv")
    print(f"Wrote {len(written):,} nodules to {out}{'' if cohort.has_images else ', without CT'}.")


def _write_nodule(
    cohort: LoadedCohort, key: str, out: Path, margin: int, extra_slices: int
) -> dict[str, str]:
    """Return the paths written, from `out`."""
    patch = (cohort.crop if cohort.has_images else cohort.crop_masks)(key, margin, extra_slices)
    arrays = {"pmap": patch.masks.mean(axis=0, dtype=np.float32)}
    if patch.modality != "ct":
        arrays["patch"] = np.nan_to_num(patch.pixels).astype(np.float32)
    elif cohort.has_images:
        hu = np.nan_to_num(patch.pixels, nan=AIR)
        arrays["patch"] = hu.round().clip(-(2**15), 2**15 - 1).astype(np.int16)
    for reader, mask in zip(cohort.readers(key), patch.masks, strict=True):
        arrays[f"reader_{quote(str(reader), safe='')}"] = mask.astype(np.uint8)

    for name, array in arrays.items():
        write_bytes(_nifti(array, patch.affine), out / key / f"{name}.nii.gz")
    return {name: f"{key}/{name}.nii.gz" for name in arrays}


def _nifti(array: np.ndarray, affine: np.ndarray) -> bytes:
    """Encode in memory, as a library that writes the file itself may not notice a full disk."""
    image = nibabel.Nifti1Image(array.T, np.diag([-1, -1, 1, 1]) @ affine[:, [2, 1, 0, 3]])
    image.set_qform(image.affine, "scanner")
    image.set_sform(image.affine, "scanner")
    image.header.set_xyzt_units("mm")
    return gzip.compress(image.to_bytes(), compresslevel=2, mtime=0)
