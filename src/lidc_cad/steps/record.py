"""Mark an experiment as finished, with its settings, versions and checksums."""

from pathlib import Path
from typing import Any

from lidc_cad.core.names import Outputs
from lidc_cad.io.atomic import read_json, write_json
from lidc_cad.io.folders import file_checksum
from lidc_cad.io.ledger import Ledger
from lidc_cad.runtime.installed import versions


def run(
    results: Path,
    sources: list[Path],
    settings: dict[str, Any],
    seed: int,
    own_files: dict[str, str],
    obsolete: list[str],
    outputs: Outputs,
) -> str:
    """Write provenance.json, and remove our obsolete outputs.

    `sources` are the records of its data set, and of any that it is tested on.
    `obsolete` names the outputs that earlier settings may have written and these do not.
    """
    Ledger(results).remove(map(Path, obsolete))
    record, *tested_on = map(read_json, sources)
    record["sha256"] |= {f"test_on.{k}": v for each in tested_on for k, v in each["sha256"].items()}
    record["settings"] |= {"seed": seed, "experiment": settings}
    record["sha256"] |= {key: file_checksum(Path(path)) for key, path in own_files.items()}
    write_json(record | {"versions": versions()}, outputs["provenance.json"])
    return f"finished in {outputs['provenance.json'].parent}"
