"""Whole commands, timed as a user waits for them."""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
import SimpleITK as sitk

COMMAND = Path(sys.executable).with_name("lidc-cad")
CLINICAL = ["--target", "case_csPCa", "--features", "patient_age,psa,psad,prostate_volume"]


class Wait(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the peak of all its processes together


def command(folder: Path, *arguments: object) -> Wait:
    """Compiled code is kept in `folder`, so the first command there that needs any compiles it."""
    before, start, peak = _cpu_seconds(), time.perf_counter(), 0
    with (folder / "output.txt").open("w") as output:
        process = psutil.Popen(
            [COMMAND, *map(str, arguments)],
            cwd=folder,
            env={**os.environ, "NUMBA_CACHE_DIR": str(folder / "numba")},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired):  # looking more often would take up a core's time
                process.wait(0.5)
    if process.returncode:
        sys.exit((folder / "output.txt").read_text())
    wait = Wait(time.perf_counter() - start, _cpu_seconds() - before, peak / 2**30)
    print(*arguments, wait, file=sys.stderr)
    return wait


def workflow(folder: Path, *arguments: object, cores: int = 2, **config: Any) -> Wait:
    (folder / "config.json").write_text(json.dumps(config, default=str))
    return command(folder, "run", *arguments, "--cores", cores, "--configfile", "config.json")


def wait_rows(folder: Path, images: Path, table: Path) -> list[list[str]]:
    def mine(leaf: int) -> dict:
        models = ["bdt", {"type": "bdt", "name": "big", "min_samples_leaf": leaf}]
        return {"mine": {"cohort": "all", "repeats": 5, "models": models}}

    def uncompiled() -> Path:
        shutil.rmtree(folder / "numba")
        return folder

    waits = [
        ("Default run, first, with compilation", workflow(folder, results="first")),
        ("Default run, with its report", workflow(folder, seed=2012)),
        ("Nothing changed", workflow(folder, seed=2012)),
        ("The report alone", workflow(folder, "--forcerun", "report", seed=2012)),
        (
            "A new experiment: two trees, all nodules, 5 repeats",
            workflow(folder, experiments=mine(20)),
        ),
        ("That experiment edited", workflow(folder, experiments=mine(40))),
        (
            "`paper` edited, with its audit",
            workflow(folder, experiments={"paper": {"min_size": 6}}),
        ),
        (
            "From all DICOM, first, with compilation",
            workflow(uncompiled(), results="real", images=images),
        ),
        ("From all DICOM, nothing changed", workflow(folder, results="real", images=images)),
        ("`lidc-cad --help`", command(folder, "--help")),
        ("`lidc-cad predict`, first, with compilation", command(uncompiled(), *_predict(folder))),
        ("`lidc-cad predict`", command(folder, *_predict(folder))),
        (
            "`lidc-cad score`",
            command(folder, "score", "results/paper/predictions.csv", "--out", "scored"),
        ),
        (
            "`lidc-cad tournament` on PI-CAI",
            command(folder, "tournament", table, *CLINICAL, "--out", "t"),
        ),
    ]
    return [
        [
            name,
            f"{wait.seconds:.{1 + (wait.seconds < 1)}f}",
            f"{wait.gigabytes:.1f}",
        ]
        for name, wait in waits
    ]


def core_rows(folder: Path, images: Path, table: Path) -> list[list[str]]:
    """Time single rules on one core and on two, less the time of a run with nothing to do."""
    config = {
        "results": "real",
        "images": images,
        "experiments": {"forest": {"models": ["forest"]}},
    }
    rules = {
        "The 63 features": ("measure", "real/.work/shards/1-of-1/features_2d.npz"),
        "The 3D features, on all six regions": (
            "measure_3d",
            "real/.work/shards/1-of-1/features_3d.npz",
        ),
        "A forest's protocol": ("train", "real/forest/predictions.csv"),
    }
    rows = []
    for name, (rule, target) in rules.items():
        workflow(folder, target, **config)
        idle = workflow(folder, target, **config).seconds
        one, two = (
            workflow(folder, target, "--forcerun", rule, cores=n, **config).seconds - idle
            for n in (1, 2)
        )
        rows.append((name, one, two))
    half = "tournament", table, *CLINICAL, "--out", "t", "--repeats", 10
    one, two = (command(folder, *half, "--cores", n).seconds for n in (1, 2))
    rows.append(("A tournament of 10 repeats", one, two))
    return [[name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}x"] for name, one, two in rows]


def _predict(folder: Path) -> list[str]:
    """Write a scan of 133 slices with a ball in it."""
    z, y, x = np.ogrid[:133, :512, :512]
    ball = (2.5 * (z - 60)) ** 2 + (0.7 * (y - 200)) ** 2 + (0.7 * (x - 150)) ** 2 < 64
    hu = np.random.default_rng(0).integers(-900, -800, ball.shape, np.int16) + np.int16(850) * ball
    for name, voxels in (("scan.nii", hu), ("mask.nii", ball.astype(np.uint8))):
        image = sitk.GetImageFromArray(voxels)
        image.SetSpacing((0.7, 0.7, 2.5))
        sitk.WriteImage(image, folder / name)
    return ["predict", "scan.nii", "mask.nii", "--out", "predicted.csv"]


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
