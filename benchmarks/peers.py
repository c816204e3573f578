"""The other side of each race. This runs in the peers' own environment."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from skimage import feature, filters, measure
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.tree import DecisionTreeClassifier
from timing import cpu_seconds, main, out_of_fold_rps

Inputs, Work = dict[str, Any], Callable[[], Any]
ANGLES = np.radians([0, 45, 90, 135])
PROPERTIES = ("area", "area_convex", "perimeter", "axis_major_length", "extent", "intensity_std")
TAGS = ["SOPInstanceUID", "SeriesInstanceUID", "PatientID", "Modality", "ImagePositionPatient"]
POSITION = 0x0020_0032  # the last of those tags
EVERY = 10  # pylidc is timed on every tenth scan


def _pylidc(images: str) -> ModuleType:
    """pylidc reads its folder from a file in the home folder, and uses names that NumPy dropped."""
    os.environ["HOME"] = tempfile.mkdtemp()
    (Path.home() / ".pylidcrc").write_text(f"[dicom]\npath = {images}\nwarn = False\n")
    vars(np).update(int=int, float=float)
    import configparser

    vars(configparser).update(SafeConfigParser=configparser.ConfigParser)
    import pylidc

    return pylidc


def pylidc_grouping(inputs: Inputs) -> float:
    pylidc = _pylidc(inputs["images"])
    scans = pylidc.query(pylidc.Scan).all()[::EVERY]
    pylidc.query(pylidc.Scan).all()[1].cluster_annotations(verbose=False)  # to warm up
    return EVERY * cpu_seconds(lambda: [s.cluster_annotations(verbose=False) for s in scans])[0]


def pylidc_cubes(inputs: Inputs) -> float:
    """Resample each nodule's CT once, and every reader's mask on the same points."""
    pylidc = _pylidc(inputs["images"])
    scans = pylidc.query(pylidc.Scan).filter(pylidc.Scan.patient_id.in_(inputs["patients"]))
    nodules = [nodule for scan in scans for nodule in scan.cluster_annotations(verbose=False)]

    def resample() -> None:
        for first, *others in nodules:
            *_, points = first.uniform_cubic_resample(63, return_irp_pts=True, verbose=False)
            for other in others:
                other.uniform_cubic_resample(63, False, points, verbose=False)

    return cpu_seconds(resample)[0]


def whole_job(inputs: Inputs) -> float:
    pylidc = _pylidc(inputs["images"])

    def measure_scan(scan: Any) -> None:
        nodules = scan.cluster_annotations(verbose=False)
        volume = scan.to_volume(verbose=False) if nodules else None
        for annotation in (each for nodule in nodules for each in nodule):
            pad = [(6, 6), (6, 6), (0, 0)]
            mask, patch = annotation.boolean_mask(pad), volume[annotation.bbox(pad)]
            if mask.any():
                largest = mask.sum(axis=(0, 1)).argmax()
                _with_scikit_image(patch[..., largest].astype(float), mask[..., largest])

    def one_fold() -> None:
        # As many cases as the paper's nodules and annotations have in a training fold.
        X, shares = inputs["X"], inputs["shares"]
        for rows in (730, 1840):
            DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2).fit(
                X[:rows], shares[:rows].argmax(axis=1)
            )
        _weighted_tree(X[:730], shares[:730])

    scans = pylidc.query(pylidc.Scan).all()[::EVERY]
    return (
        EVERY * cpu_seconds(lambda: list(map(measure_scan, scans)))[0]
        + 220 * cpu_seconds(one_fold)[0]
    )


def pydicom_headers(inputs: Inputs) -> Work:
    from pydicom.filereader import read_partial
    from pydicom.tag import Tag

    def read(path: str) -> list:
        with Path(path).open("rb") as file:
            header = read_partial(file, lambda tag, *_: tag > POSITION, specific_tags=tags)
        return [header.get(tag) for tag in TAGS]

    tags = list(map(Tag, TAGS))
    return lambda: list(map(read, inputs["files"]))


def dicomsdl_headers(inputs: Inputs) -> Work:
    import dicomsdl

    return lambda: [dicomsdl.open(path, POSITION).getValues(TAGS) for path in inputs["files"]]


def _with_scikit_image(patch: np.ndarray, mask: np.ndarray) -> list:
    (region,) = measure.regionprops(mask.astype(np.uint8), patch)
    values = [*(region[name] for name in PROPERTIES), measure.perimeter(region.image_convex)]
    levels = np.where(mask, (patch - patch[mask].min()) // 25 + 1, 0).astype(np.uint8)[region.slice]
    matrix = feature.graycomatrix(
        levels, range(1, 6), ANGLES, int(levels.max()) + 1, symmetric=True
    )
    values += [
        feature.graycoprops(matrix[1:, 1:], name)
        for name in ("contrast", "correlation", "entropy", "ASM")
    ]
    return values + [
        np.hypot(*filters.gabor(patch, f, a))[mask].mean() for f in (0.3, 0.4, 0.5) for a in ANGLES
    ]


def scikit_image(inputs: Inputs) -> Work:
    return lambda: [_with_scikit_image(*region) for region in inputs["regions"]]


def nyxus(inputs: Inputs) -> Work:
    from nyxus import Nyxus

    names = [
        *(
            "AREA_PIXELS_COUNT",
            "CONVEX_HULL_AREA",
            "PERIMETER",
            "DIAMETER_EQUAL_AREA",
            "MAJOR_AXIS_LENGTH",
            "MINOR_AXIS_LENGTH",
        ),
        *("CIRCULARITY", "ELONGATION", "COMPACTNESS", "ECCENTRICITY", "EXTENT"),
        *("MIN", "MAX", "MEAN", "STANDARD_DEVIATION", "GABOR"),
        *(
            f"GLCM_{name}"
            for name in (
                "CONTRAST",
                "CORRELATION",
                "ENTROPY",
                "ASM",
                "IDM",
                "CLUSHADE",
                "IV",
                "SUMAVERAGE",
                "VARIANCE",
                "CLUTEND",
                "JMAX",
            )
        ),
    ]
    engine = Nyxus(names, n_feature_calc_threads=1)
    regions = [
        ((hu + 1024).clip(0).astype(np.uint32), mask.astype(np.uint32))
        for hu, mask in inputs["regions"]
    ]
    # One call on a stack of images of one size spares it a data frame for each.
    height, width = np.max([hu.shape for hu, _ in regions], axis=0)
    stacks = np.zeros((2, len(regions), height, width), np.uint32)
    for at, (hu, mask) in enumerate(regions):
        stacks[:, at, : len(hu), : hu.shape[1]] = hu, mask
    ways = lambda: [engine.featurize(*each) for each in regions], lambda: engine.featurize(*stacks)
    return min(ways, key=lambda way: cpu_seconds(way)[0])


def _with_pictologics(hu: np.ndarray, mask: np.ndarray, spacing: tuple) -> list:
    from pictologics import Image, features

    shape = features.calculate_morphology_features(Image(mask.astype(np.uint8), spacing, (0, 0, 0)))
    return [shape, features.calculate_intensity_features(hu[mask])]


def pictologics_features(inputs: Inputs) -> Work:
    from pictologics import features, filters

    def one(patch: np.ndarray, flat: np.ndarray) -> list:
        hu, mask = patch[..., None], flat[..., None]
        levels = (hu - hu[mask].min()).clip(0) // 25 + 1
        texture = features.calculate_glcm_features(
            levels, mask.astype(np.uint8), int(levels[mask].max())
        )
        responses = [
            filters.gabor_filter(hu, 0.56 / f, 1 / f, theta=a)[mask].mean()
            for f in (0.3, 0.4, 0.5)
            for a in ANGLES
        ]
        return [*_with_pictologics(hu, mask, (1, 1, 1)), texture, responses]

    return lambda: [one(*region) for region in inputs["regions"]]


def pictologics_3d(inputs: Inputs) -> Work:
    return lambda: [_with_pictologics(*volume) for volume in inputs["volumes"]]


def _weighted_tree(X: np.ndarray, shares: np.ndarray) -> Any:
    cases, classes = shares.nonzero()
    tree = DecisionTreeClassifier(criterion="entropy", min_weight_fraction_leaf=4.5 / len(X))
    return tree.fit(X[cases], classes, sample_weight=shares[cases, classes])


def entropy_tree(inputs: Inputs) -> Work:
    return lambda: _weighted_tree(inputs["X"], inputs["shares"])


def weka(inputs: Inputs) -> float:
    header = [
        "@relation nodules",
        *(f"@attribute x{i} numeric" for i in range(63)),
        "@attribute y {0,1,2,3,4}",
        "@data",
    ]
    with tempfile.TemporaryDirectory() as folder:
        rows = np.column_stack([inputs["X"], inputs["shares"].argmax(axis=1)])
        np.savetxt(
            f"{folder}/cases.arff", rows, "%.17g", ",", header="\n".join(header), comments=""
        )
        jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
        timer = Path(__file__).with_name("J48Timer.java")
        return float(subprocess.check_output(["java", "-cp", jar, timer, f"{folder}/cases.arff"]))


def extra_trees(inputs: Inputs) -> Work:
    """Our forest's own criterion: entropy, on a weighted copy of each case for each rating."""

    def predict(X: np.ndarray, shares: np.ndarray, rows: np.ndarray) -> np.ndarray:
        cases, classes = shares.nonzero()
        forest = ExtraTreesClassifier(
            200,
            criterion="entropy",
            max_features=0.33,
            min_weight_fraction_leaf=4.5 / len(X),
            random_state=0,
        )
        return forest.fit(X[cases], classes, shares[cases, classes]).predict_proba(rows)

    return lambda: out_of_fold_rps(predict, inputs)


def extra_trees_on_shares(inputs: Inputs) -> Work:
    def predict(X: np.ndarray, shares: np.ndarray, rows: np.ndarray) -> np.ndarray:
        forest = ExtraTreesRegressor(200, max_features=0.33, min_samples_leaf=5, random_state=0)
        return forest.fit(X, shares).predict(rows)

    return lambda: out_of_fold_rps(predict, inputs)


if __name__ == "__main__":
    main({name: race for name, race in globals().items() if not name.startswith("_")})
