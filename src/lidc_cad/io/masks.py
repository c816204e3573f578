"""Reading the masks drawn on a scan, in any format."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pydicom

from lidc_cad.errors import InputError
from lidc_cad.io.label_volumes import read_label_volume
from lidc_cad.io.rtstruct import read_rtstruct
from lidc_cad.io.seg import read_seg
from lidc_cad.io.segments import Choice, Masks
from lidc_cad.io.volume_files import ENDINGS, is_volume


def read_masks(path: Path, labels: Sequence[str] = ()) -> Masks:
    """Read a volume of labels, a DICOM SEG or an RTSTRUCT.

    `labels` picks regions by number or name. Each region's `voxels` places it on an image.
    """
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a volume, or a SEG's or RTSTRUCT's file.")
    masks = (read_label_volume if is_volume(path) else _read_dicom)(path, Choice(tuple(labels)))
    if not masks.segments:
        raise InputError(f"{path} marks no voxel.")
    return masks


def _read_dicom(path: Path, choice: Choice) -> Masks:
    readers = {"SEG": read_seg, "RTSTRUCT": read_rtstruct}
    try:
        with warnings.catch_warnings(action="ignore"):  # of each value that breaks the standard
            dataset = pydicom.dcmread(path, force=True)  # planning systems omit the preamble
            if dataset.Modality not in readers:
                raise InputError(f"{path} is DICOM {dataset.Modality}, not SEG or RTSTRUCT.")
            return readers[dataset.Modality](dataset, choice)
    except InputError:
        raise
    except Exception as error:  # pydicom raises a dozen unrelated types on damaged files
        raise InputError(
            f"{path} is not a whole DICOM SEG or RTSTRUCT, and does not end in "
            f"{', '.join(ENDINGS)}."
        ) from error
