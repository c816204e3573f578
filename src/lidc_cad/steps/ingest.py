"""Read the annotations, and group the readers' outlines into nodules."""

from functools import partial
from pathlib import Path

import pandas as pd

from lidc_cad.core.names import Outputs
from lidc_cad.core.records import Mark
from lidc_cad.datasets.lidc.reader import read_lidc
from lidc_cad.datasets.stored import write_dataset
from lidc_cad.io.atomic import write_json
from lidc_cad.io.slice_lists import read_slices
from lidc_cad.io.tables import write_csv, write_exclusions
from lidc_cad.runtime.messages import counted


def run(annotations: str, slices: list[Path], outputs: Outputs) -> str:
    dataset, reading = read_lidc(annotations, partial(read_slices, slices))
    write_dataset(dataset, outputs)
    write_csv(pd.DataFrame(reading.marks, columns=Mark._fields), outputs["marks.csv"])
    write_exclusions(reading.exclusions, outputs["annotations.exclusions.csv"])
    write_json({"annotations": reading.checksum}, outputs["annotations.checksums.json"])
    return (
        f"{counted(len(dataset.annotations), 'annotation')} of "
        f"{counted(len(dataset.nodules), 'nodule')} in {counted(len(dataset.scans), 'scan')}"
    )
