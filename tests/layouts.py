"""Ways to store one scan. Each takes the scan's clean folder, its series UID and a new folder."""

import os
import shutil
import subprocess
import uuid

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom import uid as uids

from lidc_cad.datasets.lidc.pylidc_db import all_slice_positions


def files(clean):
    return sorted(clean.glob("*.dcm"))


def copied(name):
    def store(clean, series, folder):
        for number, path in enumerate(files(clean)):
            target = folder / name.format(series=series, number=number, random=uuid.uuid4())
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)

    return store


def edited(edit, **options):
    def store(clean, series, folder):
        for path in files(clean):
            image = pydicom.dcmread(path)
            edit(image)
            pydicom.dcmwrite(folder / path.name, image, **options)

    return store


def converted(option):
    def store(clean, series, folder):
        for path in files(clean):
            subprocess.run(["gdcmconv", *option.split(), path, folder / path.name], check=True)

    return store


def links(clean, series, folder):
    (folder / "scan").symlink_to(clean)
    (folder / "loop").symlink_to(folder)
    (folder / "one file").symlink_to(files(clean)[0])
    (folder / "broken").symlink_to(folder / "gone")


def duplicates(clean, series, folder):
    edited(blank)(clean, series, folder)
    copied("b/{number}.dcm")(clean, series, folder)
    copied("c/{number}.dcm")(clean, series, folder)
    for path in files(clean):  # the copies that sort first are blank, and cut short
        (folder / f"a{path.name}").write_bytes(path.read_bytes()[:5000])


def blank(image):
    image.PixelData = bytes(len(image.PixelData))


def another_slice(image):
    image.SOPInstanceUID = uids.generate_uid()
    image.PixelData = (image.pixel_array + 500).tobytes()


def two_at_each_position(clean, series, folder):
    edited(another_slice)(clean, series, folder)
    copied("z{number}.dcm")(clean, series, folder)


def with_strays(clean, series, folder):
    copied("{number}.dcm")(clean, series, folder)
    for name, tags in (
        ("radiograph", {"Modality": "DX"}),
        ("scout", {"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]}),
    ):
        image = pydicom.dcmread(files(clean)[0])
        image.update(tags)
        image.save_as(folder / f"{name}.dcm")
    (folder / "LICENSE").write_text("CC BY 3.0")
    (folder / ".DS_Store").write_bytes(b"")
    os.mkfifo(folder / "pipe")


def prone(image):
    image.PatientPosition, image.ImageOrientationPatient = "FFP", [-1, 0, 0, 0, -1, 0]


def unsigned(image):
    stored = 2 * (image.pixel_array.astype(int) + int(image.RescaleIntercept) + 20000)
    image.PixelData, image.PixelRepresentation = stored.astype("<u2").tobytes(), 0
    image.RescaleSlope, image.RescaleIntercept = 0.5, -20000


def padded(image):
    rows, columns = np.indices((512, 512)) - 255.5
    stored = np.where(np.hypot(rows, columns) > 256, 30000, image.pixel_array)
    image.PixelData = stored.astype("<i2").tobytes()
    image.add_new("PixelPaddingValue", "SS", 30000)


def implicit(image):
    image.file_meta.TransferSyntaxUID = uids.ImplicitVRLittleEndian


def big_endian(image):
    image.PixelData = image.pixel_array.astype(">i2").tobytes()
    image.file_meta.TransferSyntaxUID = uids.ExplicitVRBigEndian


def deflated(image):
    image.file_meta.TransferSyntaxUID = uids.DeflatedExplicitVRLittleEndian


def bare(image):
    image.preamble, image.file_meta = None, pydicom.dataset.FileMetaDataset()


def volume_of(clean, series, whole=True):
    """The scan as a converter would write it: evenly spaced, whatever the true positions."""
    positions = all_slice_positions()[series].tolist()
    slices = {float(pydicom.dcmread(path).ImagePositionPatient[2]): path for path in files(clean)}
    if not whole:
        positions = [z for z in positions if min(slices) <= z <= max(slices)]
    voxels = np.full((len(positions), 512, 512), -1024, np.int16)
    for z, path in slices.items():
        voxels[positions.index(z)] = sitk.GetArrayFromImage(sitk.ReadImage(path))[0]
    image = sitk.GetImageFromArray(voxels)
    image.SetOrigin((-170, -170, positions[0]))
    image.SetSpacing((0.7, 0.7, np.ptp(positions) / (len(positions) - 1)))
    return image


def volume(ending, axes=None, is_prone=False, whole=True):
    def store(clean, series, folder):
        image = volume_of(clean, series, whole)
        if is_prone:
            image.SetDirection((-1, 0, 0, 0, -1, 0, 0, 0, 1))
        sitk.WriteImage(
            sitk.DICOMOrient(image, axes) if axes else image, folder / f"{series}{ending}", True, 1
        )

    return store


def luna16(clean, series, folder):
    """LUNA16 gives its lung masks the same names as the scans."""
    shutil.copy(files(clean)[0], folder)  # one stray slice must not displace the volume
    image = volume_of(clean, series)
    for name, content in (("seg-lungs-LUNA16", image > -900), ("subset0", image)):
        (folder / name).mkdir()
        sitk.WriteImage(content, folder / name / f"{series}.mhd", name != "subset0")


LAYOUTS = {
    "descriptive folders": copied(
        "LIDC-IDRI-0000/01-01-2000-NA-NA-1/3.000000-NA-2/1-{number:03}.dcm"
    ),
    "UID folders": copied("1.2.3/{series}/{number:06}.dcm"),
    "IDC folders": copied("lidc_idri/CT_{series}/{random}.dcm"),
    "flat, without extensions": copied("../IM{number}"),
    "odd names": copied("my scans {{1}} $HOME 'é'/slice {number}.DCM"),
    "links": links,
    "duplicates": duplicates,
    "two at each position": two_at_each_position,
    "strays": with_strays,
    "prone": edited(prone),
    "unsigned": edited(unsigned),
    "padded": edited(padded),
    "implicit VR": edited(implicit),
    "big endian": edited(big_endian, implicit_vr=False, little_endian=False, force_encoding=True),
    "deflated": edited(deflated),
    "no preamble": edited(bare, implicit_vr=True, little_endian=True),
    "RLE": converted("--rle"),
    "lossless JPEG": converted("--jpeg"),
    "JPEG-LS": converted("--jpegls"),
    "JPEG 2000": converted("--j2k"),
    "LUNA16": luna16,
    "LUNA16, prone": volume(".mhd", is_prone=True),
    "NIfTI, RAS": volume(".nii.gz", "RAS"),
    "NIfTI, prone and reoriented": volume("_0000.nii", "LAS", is_prone=True),
    "NRRD, axes swapped": volume(".nrrd", "IRP"),
    "part of a scan, head first": volume(".mha", "LPI", whole=False),
    "uneven spacing": copied("{number}.dcm"),
    "uneven spacing, as a volume": volume(".nii.gz"),
    "a patient's first series": copied("../patient/first{number}.dcm"),
    "a patient's second series": copied("../patient/second{number}.dcm"),
}


def without_largest_slice(clean, series, folder, z):
    for path in files(clean):
        if float(pydicom.dcmread(path).ImagePositionPatient[2]) != z:
            shutil.copy(path, folder)


def cut_short(store):
    def cut(clean, series, folder):
        store(clean, series, folder)
        for path in folder.iterdir():
            os.truncate(path, path.stat().st_size * 3 // 4)

    return cut


def resampled(clean, series, folder):
    sitk.WriteImage(sitk.Shrink(volume_of(clean, series), [2, 2, 1]), folder / f"{series}.nii")


def clipped(clean, series, folder):
    sitk.WriteImage(sitk.Maximum(volume_of(clean, series), -700), folder / f"{series}.mha", True, 1)


def not_in_hounsfield(clean, series, folder):
    sitk.WriteImage(volume_of(clean, series) + 1024, folder / f"{series}.nrrd", True, 1)


# With what the exclusions must say.
DAMAGE = {
    "truncated": (cut_short(copied("{number}.dcm")), "truncated or damaged"),
    "truncated JPEG": (cut_short(converted("--jpeg")), "truncated or damaged"),
    "truncated volume": (cut_short(volume(".nrrd")), "truncated or damaged"),
    "truncated NIfTI": (cut_short(volume(".nii")), "truncated or damaged"),
    "truncated gzipped NIfTI": (cut_short(volume(".nii.gz")), "truncated or damaged"),
    "blank": (edited(blank), "is blank"),
    "lossy": (converted("--j2k --lossy -q 30"), "lossy compression"),
    "another slice at its position": (edited(another_slice), "is not the slice outlined"),
    "resampled volume": (resampled, "runs off the image|resampled"),
    "clipped volume": (clipped, "clipped"),
    "volume not in HU": (not_in_hounsfield, "not in Hounsfield units"),
}
