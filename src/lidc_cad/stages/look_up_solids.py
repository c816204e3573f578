"""Take the 3D features of one region from the bundle."""

from pathlib import Path

from lidc_cad.sources import bundle
from lidc_cad.stages.files import read_csv, write_csv, write_exclusions
from lidc_cad.stages.solid_targets import key_of, outlines_of
from lidc_cad.stages.stores import read_contours


def run(*, region: str, annotations: Path, contours: Path, values: Path, exclusions: Path) -> None:
    outlines = outlines_of(read_csv(annotations), read_contours(contours), region)
    table = bundle.features([bundle.solid_key(*each) for each in outlines.items()], region)
    table.insert(0, key_of(region), list(outlines))
    write_csv(table, values)
    write_exclusions([], exclusions)
