"""Take each annotation's features from the bundle."""

from pathlib import Path

from lidc_cad.sources import bundle
from lidc_cad.sources.ledger import Ledger
from lidc_cad.stages.files import read_csv, write_csv, write_exclusions, write_json
from lidc_cad.stages.stores import read_contours


def run(
    *,
    annotations: Path,
    contours: Path,
    obsolete: str,
    exclusions: Path,
    checksum: Path,
    **by_mask: Path,
) -> None:
    """`obsolete` is the table of slices that a run on images may have left."""
    Ledger(Path(obsolete).parent.parent).remove([Path(obsolete)])
    table = read_csv(annotations)
    keys = bundle.region_keys(table, read_contours(contours))
    for mask, path in by_mask.items():
        write_csv(table[["annotation_id"]].join(bundle.features(keys, mask)), path)
    write_exclusions([], exclusions)
    write_json({"images": bundle.checksum()}, checksum)
