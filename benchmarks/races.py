"""Each stage beside its peers, and at ten times the size, on one core."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from inputs import tenfold

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "NUMBA")}

# The stage and our race, then each peer's name and race.
RACES = [
    (
        "Grouping all outlines",
        "grouping",
        [("pylidc, scaled from a tenth", "pylidc_grouping")],
    ),
    (
        "A tenth of the headers",
        "headers",
        [("pydicom", "pydicom_headers"), ("dicomsdl", "dicomsdl_headers")],
    ),
    (
        "Features without MRF, 250 nodules",
        "features",
        [
            ("scikit-image", "scikit_image"),
            ("Nyxus", "nyxus"),
            ("pictologics", "pictologics_features"),
        ],
    ),
    (
        "3D size, shape and intensity, 250 nodules",
        "features_3d",
        [("pictologics", "pictologics_3d")],
    ),
    (
        "Belief tree, 2,502 x 63",
        "belief_tree",
        [("scikit-learn, weighted copies", "entropy_tree")],
    ),
    ("C4.5, 2,502 x 63", "c45", [("Weka's J48, warm", "weka")]),
    (
        "Forest of 200, five folds",
        "forest",
        [
            ("Extra trees, weighted copies", "extra_trees"),
            ("Extra trees, regressing shares", "extra_trees_on_shares"),
        ],
    ),
    ("One tournament on PI-CAI", "tournament", [("A plain scikit-learn loop", "plain_loop")]),
]


class Result(NamedTuple):
    seconds: float
    score: float | None
    megabytes: float


def race(
    python: Path | str, script: str, name: str, inputs: dict[str, Any], folder: Path
) -> Result:
    for key, value in inputs.items():
        (folder / f"{key}.pickle").write_bytes(pickle.dumps(value))
    printed = subprocess.check_output(
        [python, Path(__file__).with_name(script), name, folder],
        env={**os.environ, **ONE_THREAD},
        preexec_fn=lambda: os.sched_setaffinity(0, {0}),
    )
    print(name, printed.splitlines()[-1].decode(), file=sys.stderr)
    return Result(*json.loads(printed.splitlines()[-1]))


def versus(stage: str, ours: float, name: str, theirs: float) -> list[str]:
    return [stage, name, f"{ours:.3g}", f"{theirs:.4g}", f"{theirs / ours:.1f}x"]


def stage_rows(inputs: dict[str, Any], peers: Path, folder: Path) -> tuple[list, list]:
    """Give the rows of the table of peers, and of the table of sizes."""
    usual = {**inputs, "files": inputs["files"][::10]}
    larger = {"rows": tenfold(inputs, 0), "features": tenfold(inputs, 1)}
    against, sizes = [], []
    for stage, our_race, rivals in RACES:
        race(sys.executable, "ours.py", our_race, usual, folder)  # compiles
        ours = race(sys.executable, "ours.py", our_race, usual, folder)
        for name, their_race in rivals:
            side = (
                (sys.executable, "ours.py") if their_race == "plain_loop" else (peers, "peers.py")
            )
            theirs = race(*side, their_race, usual, folder)
            scores = f" (RPS {theirs.score:.4f}; ours {ours.score:.4f})" if ours.score else ""
            against.append(versus(stage, ours.seconds, name + scores, theirs.seconds))
        is_model = our_race in ("belief_tree", "c45", "forest")
        for kind in larger if is_model else ["rows"] * (our_race != "tournament"):
            large = race(sys.executable, "ours.py", our_race, larger[kind], folder)
            memory = f"{ours.megabytes:.0f} to {large.megabytes:.0f}"
            sizes.append(
                [
                    stage,
                    kind if is_model else "input",
                    f"{large.seconds / ours.seconds:.1f}x",
                    memory,
                ]
            )
    return against, sizes
