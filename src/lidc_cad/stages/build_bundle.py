"""Pack a run on real XML and DICOM into the files of `lidc_cad/bundle`."""

from pathlib import Path

from lidc_cad.errors import InputError
from lidc_cad.sources import bundle
from lidc_cad.sources.atomic import replacing
from lidc_cad.sources.diagnosis_sheet import read_diagnoses
from lidc_cad.stages.files import read_csv, write_csv
from lidc_cad.stages.stores import read_contours


def run(
    *,
    sheet: str,
    annotations: Path,
    contours: Path,
    exclusions: Path,
    packed_annotations: Path,
    packed_features: Path,
    packed_omissions: Path,
    packed_diagnoses: Path,
    **features: Path,
) -> None:
    table, drawn = read_csv(annotations), read_contours(contours)
    by_mask = {mask: read_csv(path).set_index("annotation_id") for mask, path in features.items()}
    if list(by_mask["with_outline"].index) != list(table["annotation_id"]):
        raise InputError(
            "the bundle needs the slices of every annotation; see data/exclusions.csv."
        )
    with replacing(packed_features) as partial:
        bundle.save_features(partial, bundle.region_keys(table, drawn), by_mask)

    facts = table[["annotation_id", "reader", "z"]]
    uids = [next(c.slice_uid for c in drawn[key] if c.z == z) for key, _, z in facts.to_numpy()]
    write_csv(facts.assign(slice_uid=uids), packed_annotations)
    left_out = read_csv(exclusions)
    write_csv(left_out[~left_out["reason"].str.startswith("XML file")], packed_omissions)
    write_csv(read_diagnoses(Path(sheet)), packed_diagnoses)
