"""Compile the tree engine once, before the jobs that use it start side by side."""

from pathlib import Path

from lidc_cad.models import C45Classifier
from lidc_cad.stages.files import write_text


def run(*, marker: Path) -> None:
    C45Classifier().fit([[0, 0], [1, 1], [2, 0], [3, 1]], [0, 0, 1, 1])
    write_text("compiled\n", marker)
