"""Pack a run on real XML and DICOM into the files of `datasets/lidc/bundled`."""

from pathlib import Path

from lidc_cad.core.names import Outputs
from lidc_cad.datasets.lidc import bundle, idc
from lidc_cad.datasets.lidc.diagnosis_sheet import read_diagnoses
from lidc_cad.datasets.stored import StoredDataset
from lidc_cad.errors import InputError
from lidc_cad.features import MASKS, REGIONS
from lidc_cad.io.atomic import replacing
from lidc_cad.io.tables import read_csv, write_csv
from lidc_cad.runtime.messages import counted


def run(results: Path, sheet: str, outputs: Outputs) -> str:
    dataset = StoredDataset(results)
    for kind in (*MASKS, *REGIONS):
        keys, values = list(bundle.keys(dataset, kind).values()), dataset.features(kind)
        if len(values) != len(keys):
            raise InputError(f"the bundle needs every annotation's slices, but {kind} lacks some.")
        with replacing(outputs[f"{kind}.npz"]) as partial:
            bundle.save_features(partial, keys, values.iloc[:, 1:])

    uids = [lines[0].slice_uid for lines in dataset.largest_slices().values()]
    facts = dataset.annotations[["annotation_id", "reader", "z"]]
    write_csv(facts.assign(slice_uid=uids), outputs["annotations.csv.xz"])
    scans = dataset.scans[["series_uid", "readers"]]
    # Unlike a folder of the slices with nodules, IDC's index covers every scan.
    makers = scans["series_uid"].map(idc.lidc_manufacturers())
    write_csv(scans.assign(manufacturer=makers), outputs["scans.csv.xz"])
    write_csv(read_csv(results / "data/marks.csv"), outputs["marks.csv.xz"])
    left_out = read_csv(results / ".work/annotations.exclusions.csv")
    write_csv(left_out[~left_out["reason"].str.startswith("XML file")], outputs["omissions.csv"])
    write_csv(read_diagnoses(Path(sheet)), outputs["diagnoses.csv"])
    return counted(len(outputs), "file")
