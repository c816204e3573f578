"""Every block of the manual, run as a reader would in a fresh copy of the checkout.

Repeats are cut to one. The two commands that need the internet or Slurm are dry runs here;
tests/workflow runs them against servers of its own.
"""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from tests.manual import PAGES, blocks
from tests.running import SHEET, copy_of_checkout
from tests.sheets import study

pytestmark = pytest.mark.slow
# The README builds the environment, and the last page edits the code.
IN_ORDER = sorted(filter(blocks, PAGES), key=lambda page: page == "docs/extending.md")


@pytest.fixture(scope="module")
def checkout(shared, lidc_tree, xml_zip, original_downloads, xml_reading, tmp_path_factory):
    folder = copy_of_checkout(tmp_path_factory.mktemp("manual") / "lidc-cad")
    for config in folder.glob("config/**/*.yaml"):
        config.write_text(re.sub(r"folds: \d+", "folds: 2", fewer_repeats(config.read_text())))

    scan = next(original_downloads.glob("*/*/*0001/*/*-NA-03192"))
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(scan)))
    voxels = np.zeros(image.GetSize()[::-1], np.uint8)
    voxels[87:93, 352:382, 302:332] = 1
    mask = sitk.GetImageFromArray(voxels)
    mask.CopyInformation(image)
    sitk.WriteImage(mask, folder / "nodules.nii.gz")
    links = {
        "my_scan": scan,
        "LIDC-IDRI": lidc_tree / "LIDC-IDRI",
        "marksheet.csv": shared / "prostate/picai_marksheet.csv",
        **{
            p.name: p
            for n in ("breast-ultrasound", "lndb")
            for p in (shared / "datasets" / n).iterdir()
        },
        **{path.name: path for path in (xml_zip, shared / SHEET)},
        **{f"my_patients/{p.name}": p for p in sorted(lidc_tree.glob("LIDC-IDRI/*"))[:40]},
    }
    (folder / "my_patients").mkdir()
    luna16 = (shared / "datasets/luna16/annotations.csv").read_text().splitlines(keepends=True)
    uid = sitk.ReadImage(next(scan.glob("*.dcm"))).GetMetaData("0020|000e").strip("\0 ")
    (folder / "annotations.csv").write_text("".join(luna16[:3] + [r for r in luna16 if uid in r]))
    (folder / "luna16").mkdir()
    sitk.WriteImage(image, folder / f"luna16/{uid}.mhd")
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (folder / "outlines.json").write_text(json.dumps(list(map(as_json, xml_reading.annotations))))
    study(folder, 30).to_csv(folder / "lesions.csv", index=False)
    study(folder, 20, seed=1).to_csv(folder / "abroad.csv", index=False)
    yield folder
    shutil.rmtree(folder)


def as_json(annotation):
    line = max(annotation.contours, key=lambda contour: len(contour.points))
    names = {"series_uid": annotation.series_uid, "id": annotation.xml_nodule_id}
    place = {"z": line.z, "slice_uid": line.slice_uid, "points": line.points.tolist()}
    return {**names, **place, "reader": annotation.reader, "ratings": annotation.ratings}


def fewer_repeats(config):
    return re.sub(r"repeats: \d+", "repeats: 1", config)


def shell(folder, script):
    nowhere = "--dry-run --config idc_url=http://127.0.0.1:9 tcia_url=http://127.0.0.1:9"
    script = re.sub(r"--config (?=images=idc)", f"{nowhere} ", script)
    script = script.replace("--config images=/data/", "--dry-run --config images=")
    if "--size" in script:  # cubes need every slice, which only this scan has here
        script = script.replace("--images LIDC-IDRI", "--images my_scan")
    environment = {
        **{key: value for key, value in os.environ.items() if "PYTEST" not in key},
        "PATH": f"{folder / '.venv/bin'}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_ADDOPTS": "-k test_holm",  # `make test` must not run all this again
    }
    done = subprocess.run(
        ["bash", "-e", "-c", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert done.returncode == 0, f"{script}\n{output[-4000:]}"
    assert "Traceback" not in output


@pytest.mark.parametrize("page", IN_ORDER)
def test_a_page_runs(checkout, page):
    if not (checkout / ".venv").exists() and page != "README.md":
        shell(checkout, "make")
    for language, file, code in blocks(page):
        if language == "diff":
            context, added = (line[1:] for line in code.splitlines(keepends=True))
            source = (checkout / file).read_text()
            assert context in source
            (checkout / file).write_text(source.replace(context, context + added))
        elif file:
            (checkout / file).write_text(fewer_repeats(code))
        elif language == "sh":
            shell(checkout, code)
            if code.startswith("pip install ."):  # back to the checkout's own code
                shell(checkout, "pip install --quiet --no-deps --editable .")
        elif "import torch" in code:
            continue  # tests/test_cubes.py runs it
        else:
            runner = {"python": "python", "yaml": "snakemake --cores 2 --configfile"}[language]
            (checkout / f"block.{language}").write_text(fewer_repeats(code))
            shell(checkout, f"{runner} block.{language}")

    if page == "docs/extending.md":
        scores = pd.read_csv(checkout / "extended/mine/scores.csv")
        assert "knn" in set(scores["model"])
        assert (
            pd.read_csv(checkout / "extended/data/features_3d/largest.csv")["fat_share"].max() > 0
        )
        shell(
            checkout,
            "lidc-cad predict my_scan nodules.nii.gz --out k.csv --model extended/*/*/knn.npz",
        )
