"""A user's own CT, from a DICOM folder or a volume file, with its place in the patient."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pydicom

from lidc_cad.errors import InputError
from lidc_cad.sources import volumes
from lidc_cad.sources.dicom_pixels import read_hounsfield
from lidc_cad.sources.folders import files_under
from lidc_cad.sources.images import by_series, index_files
from lidc_cad.sources.records import DICOM, PADDING_BELOW, POSITION_TOLERANCE, median_step

_OFF_GRID = 0.1  # of a voxel
_HEADER = ["ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing", "Rows", "Columns"]


class Scan(NamedTuple):
    """Axial slices, lowest first. Positions are in millimetres, in DICOM's patient axes."""

    origins: np.ndarray  # (slices, 3): each one's first pixel
    steps: np.ndarray  # (2, 3): to the next row, and to the next column
    shape: tuple[int, int]
    read: Callable[[int], np.ndarray]  # a slice in HU, with padding as NaN

    @property
    def spacing(self) -> tuple[float, ...]:
        return median_step(self.origins[:, 2]), *np.linalg.norm(self.steps, axis=1).tolist()

    def voxels_at(self, points: np.ndarray) -> np.ndarray | None:
        """Give each point's slice, row and column; None unless all are centres of voxels."""
        normal = np.cross(*self.steps)
        normal *= np.sign(normal[2]) / np.linalg.norm(normal)
        heights = self.origins @ normal
        slices = ((heights[1:] + heights[:-1]) / 2).searchsorted(points @ normal)
        offsets = points - self.origins[slices]
        axes = np.vstack([normal * self.spacing[0], self.steps])
        exact = np.linalg.solve(axes.T, offsets.T).T
        nearest = np.rint(exact).astype(int)
        inside = (nearest >= 0).all() and (nearest < (1, *self.shape)).all()
        if not inside or np.abs(exact - nearest).max() > _OFF_GRID:
            return None
        return np.column_stack([slices, nearest[:, 1:]])


def read_scan(path: Path, series_uid: str | None = None) -> Scan:
    """`series_uid` is the series that the mask was drawn on, if it names one."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    scan = _from_dicom(path, series_uid) if path.is_dir() else _from_volume(path)
    normal = np.cross(*scan.steps)
    if len(scan.origins) < 2 or not abs(normal[2]) > 0.85 * np.linalg.norm(normal):
        raise InputError(f"{path} must hold two or more axial slices.")
    return scan


def _from_volume(path: Path) -> Scan:
    import SimpleITK as sitk

    if not path.name.lower().endswith(volumes.ENDINGS):
        raise InputError(f"{path} must be a DICOM folder, or end in {', '.join(volumes.ENDINGS)}.")
    image = sitk.DICOMOrient(volumes.read_hounsfield_image(str(path)), "LPS")
    across, down, up = (np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()).T
    columns, rows, slices = image.GetSize()

    def read(index: int) -> np.ndarray:
        hu = sitk.GetArrayViewFromImage(image)[index].astype(float)
        return np.where(hu < PADDING_BELOW, np.nan, hu)

    origins = np.array(image.GetOrigin()) + np.arange(slices)[:, None] * up
    return Scan(origins, np.array([down, across]), (rows, columns), read)


def _from_dicom(folder: Path, series_uid: str | None) -> Scan:
    found, _ = index_files(files_under(folder))
    series = by_series(entry for entry in found if entry.kind == DICOM)
    if series_uid and series_uid not in series:
        raise InputError(f"the mask was drawn on series {series_uid}, which {folder} lacks.")
    if not series_uid and len(series) != 1:
        raise InputError(f"{folder} holds {len(series)} CT series. Give the folder of one.")
    unique = {entry.slice_uid: entry for entry in series[series_uid or next(iter(series))]}
    entries = sorted(unique.values(), key=lambda entry: entry.z)
    if (np.diff([entry.z for entry in entries]) < POSITION_TOLERANCE).any():
        raise InputError(f"{folder} has different slices at one position. Keep one set of them.")
    try:
        with warnings.catch_warnings(action="ignore"):
            headers = [
                pydicom.dcmread(e.path, force=True, stop_before_pixels=True, specific_tags=_HEADER)
                for e in entries
            ]
            origins = np.array([header.ImagePositionPatient for header in headers], float)
            grids = {
                (*h.ImageOrientationPatient, *h.PixelSpacing, h.Rows, h.Columns) for h in headers
            }
            grid = np.array(list(grids), float)
    except Exception as error:  # pydicom raises a dozen unrelated types on damaged files
        raise InputError(f"{folder} has a slice without its orientation or spacing.") from error
    if np.ptp(grid, axis=0).max() > 1e-3:
        raise InputError(f"the slices in {folder} differ in size, spacing or orientation.")
    steps = grid[0, :6].reshape(2, 3)[::-1] * grid[0, 6:8, None]
    shape = int(grid[0, 8]), int(grid[0, 9])
    return Scan(origins, steps, shape, lambda index: read_hounsfield(entries[index].path))
