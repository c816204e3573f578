"""`lidc-cad export`: a cohort as NIfTI files, for training networks."""

from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from joblib import cpu_count

from lidc_cad.api.cohort import LoadedCohort, load
from lidc_cad.core.records import Exclusion
from lidc_cad.errors import InputError
from lidc_cad.io.mask_files import write_nifti
from lidc_cad.io.tables import write_csv, write_exclusions
from lidc_cad.runtime.messages import counted, log, log_to
from lidc_cad.runtime.processes import in_processes


def run(
    *,
    out: Path,
    images: Path | None,
    margin: int | None,
    extra_slices: int | None,
    cores: int | None,
    **given: Any,
) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"--out {out} must be a new or empty folder.")
    if images and out.resolve().is_relative_to(images.resolve()):
        raise InputError(f"--out {out} is inside the input {images}. Choose another.")
    box = {
        key: n for key, n in (("margin", margin), ("extra_slices", extra_slices)) if n is not None
    }
    if box and given["size"]:
        raise InputError("--size gives cubes, which have no --margin or --extra-slices.")
    cohort = load(images=images, **{key: v for key, v in given.items() if v is not None})
    cohort.masks(cohort.nodules.index[0], **box)  # refuses bad options at once
    table = cohort.folds.join(cohort.labels).join(
        cohort.nodules[["n_readers", "diameter_mm", "is_nodule", "series_uid"]]
    )
    scans = table.groupby("series_uid", sort=False).groups.values()
    tasks = [partial(_write_scan, cohort, list(keys), out, box) for keys in scans]
    with log_to("lidc-cad"):
        try:
            results = {
                key: each
                for scan in in_processes(tasks, cores or cpu_count(), "exporting")
                for key, each in scan.items()
            }
        except OSError as error:
            raise OSError(f"{error}. The export in {out} is unfinished; delete it.") from error
        written = {key: each for key, each in results.items() if isinstance(each, dict)}
        left_out = [Exclusion(key, each) for key, each in results.items() if isinstance(each, str)]
        if not written:
            raise InputError(f"no nodule could be exported. The first: {left_out[0].reason}.")
        if left_out:
            log.warning(
                "WARNING: left out for lack of pixels: %d; see exclusions.csv", len(left_out)
            )
    table = table.join(pd.DataFrame(written.values(), list(written)), how="inner")
    write_exclusions(
        [*left_out, *map(Exclusion._make, cohort.exclusions.to_numpy())], out / "exclusions.csv"
    )
    write_csv(table.reset_index(names="nodule_id"), out / "labels.csv")
    others = int((~table["is_nodule"]).sum())
    what = counted(len(table) - others, "nodule") + f" and {counted(others, 'non-nodule')}" * bool(
        others
    )
    print(f"Wrote {what} to {out}{'' if cohort.has_images else ', without CT'}.")


def _write_scan(
    cohort: LoadedCohort, keys: list[str], out: Path, box: dict[str, int]
) -> dict[str, dict[str, Any] | str]:
    """Return each nodule's place and files, or the reason why it has none."""
    results: dict[str, dict[str, Any] | str] = {}
    for key in keys:
        try:
            results[key] = _write_nodule(cohort, key, out, box)
        except InputError as error:
            results[key] = str(error)
    return results


def _write_nodule(cohort: LoadedCohort, key: str, out: Path, box: dict[str, int]) -> dict[str, Any]:
    crop = cohort.crop if cohort.has_images else cohort.crop_masks
    patch = cohort.cube(key) if cohort.size else crop(key, **box)
    arrays = {"pmap": patch.pmap}
    if patch.modality != "ct":
        arrays["patch"] = patch.padded.astype(np.float32)
    elif cohort.has_images:
        arrays["patch"] = patch.padded.round().clip(-(2**15), 2**15 - 1).astype(np.int16)
    for reader, mask in zip(cohort.readers(key), patch.masks, strict=True):
        arrays[f"reader_{quote(str(reader), safe='')}"] = mask.astype(np.uint8)
    place = dict(zip("xyz", cohort.place(key), strict=True)) if cohort.has_images else {}
    for name, array in arrays.items():
        write_nifti(array, patch.affine, out / key / f"{name}.nii.gz")
    return place | {name: f"{key}/{name}.nii.gz" for name in arrays}
