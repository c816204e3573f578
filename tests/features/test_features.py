"""Every feature beside scikit-image's or a naive version, and on shapes with known values."""

from collections import Counter
from math import pi, sqrt

import numpy as np
import pytest
from scipy import ndimage
from skimage import draw, feature, filters
from skimage.measure import perimeter, regionprops

from lidc_cad.features import glcm
from lidc_cad.features.measure import measure
from tests.running import ROOT

ANGLES = (0, 45, 90, 135)


@pytest.fixture(params=range(25))
def blob(request):
    """A noisy patch and a ragged mask, often with holes or in pieces."""
    rng = np.random.default_rng(request.param)
    height, width = rng.integers(5, 26, 2)
    smooth = ndimage.gaussian_filter(rng.normal(size=(height, width)), rng.uniform(0.5, 3))
    mask = np.pad(smooth > np.quantile(smooth, 0.4), 10)
    patch = ndimage.gaussian_filter(rng.normal(-500, 500, mask.shape), 0.8) + 400 * mask
    return patch.round(), mask


def assert_features(patch, mask, family, expected, **tolerance):
    named = {f"{family}_{name}": value for name, value in expected.items()}
    assert measure(patch, mask, [family]) == pytest.approx(
        named, **{"rel": 1e-9, "abs": 1e-9, **tolerance}
    )


def test_size_and_shape(blob):
    patch, mask = blob
    (region,) = regionprops(mask.astype(int))
    major, minor = (
        sqrt(axis**2 + 4 / 3) for axis in (region.axis_major_length, region.axis_minor_length)
    )
    convex_perimeter = perimeter(region.image_convex)
    sizes = {
        "area": region.area,
        "convex_area": region.area_convex,
        "perimeter": region.perimeter,
        "convex_perimeter": convex_perimeter,
        "equivalent_diameter": region.equivalent_diameter_area,
        "major_axis": major,
        "minor_axis": minor,
    }
    assert_features(patch, mask, "size", sizes)
    boundary = np.argwhere(mask & ~ndimage.binary_erosion(mask))
    shapes = {
        "circularity": pi * region.equivalent_diameter_area / region.perimeter,
        "roughness": region.perimeter / convex_perimeter,
        "elongation": major / minor,
        "compactness": region.perimeter**2 / (4 * pi * region.area),
        "eccentricity": sqrt(major**2 - minor**2) / major,
        "extent": region.extent,
        "radial_sd": np.linalg.norm(boundary - region.centroid, axis=1).std(ddof=1),
    }
    assert_features(patch, mask, "shape", shapes)


def test_intensity(blob):
    patch, mask = blob
    (box,) = ndimage.find_objects(mask.astype(int))
    expected = {}
    for prefix, values in (("", patch[mask]), ("background_", patch[box][~mask[box]])):
        statistics = values.min(), values.max(), values.mean(), values.std(ddof=1)
        expected |= {
            prefix + n: v for n, v in zip(("min", "max", "mean", "sd"), statistics, strict=True)
        }
    expected["difference"] = abs(expected["mean"] - expected["background_mean"])
    assert_features(patch, mask, "intensity", expected)


def test_glcm(blob):
    patch, mask = blob
    levels = np.where(mask, ((patch + 1000) // 25).clip(0, 163), 164).astype(np.uint8)
    matrices = feature.graycomatrix(levels, range(1, 6), np.radians(ANGLES), 165, symmetric=True)
    matrices = matrices[:164, :164].reshape(164, 164, -1)
    p = matrices[..., matrices.any(axis=(0, 1))].astype(float)
    p /= p.sum(axis=(0, 1))
    i, j = np.indices((164, 164))[..., None]
    mean = (i * p).sum(axis=(0, 1))
    same = {name: name for name in ("contrast", "correlation", "homogeneity", "variance")}
    expected = {
        ours: feature.graycoprops(p[..., None], theirs)
        for ours, theirs in {**same, "energy": "ASM"}.items()
    }
    expected |= {
        "entropy": feature.graycoprops(p[..., None], "entropy") / np.log(2),
        "third_moment": (p * abs(i - j) ** 3).sum(axis=(0, 1)),
        "inverse_variance": (p / np.where(i == j, np.inf, (i - j) ** 2)).sum(axis=(0, 1)),
        "sum_average": (p * (i + j)).sum(axis=(0, 1)),
        "cluster_tendency": (p * (i + j - 2 * mean) ** 2).sum(axis=(0, 1)),
        "max_probability": p.max(axis=(0, 1)),
    }
    assert_features(patch, mask, "glcm", {name: expected[name].mean() for name in glcm.NAMES})


def test_gabor(blob):
    patch, mask = blob
    expected = {}
    for angle in ANGLES:
        for tenths in (3, 4, 5):
            response = np.hypot(*filters.gabor(patch, tenths / 10, np.radians(angle)))[mask]
            expected[f"mean_{angle}_0{tenths}"] = response.mean()
            expected[f"sd_{angle}_0{tenths}"] = response.std(ddof=1)
    assert_features(patch, mask, "gabor", expected)


def test_mrf(blob):
    patch, mask = blob
    steps = [(0, 1), (1, 1), (1, 0), (1, -1)]
    sums = [
        np.roll(patch, (dy, dx), (0, 1)) + np.roll(patch, (-dy, -dx), (0, 1)) for dy, dx in steps
    ]
    fits = []
    for y, x in np.argwhere(mask):
        window = np.s_[y - 4 : y + 5, x - 4 : x + 5]
        design = np.column_stack([*(image[window].ravel() for image in sums), np.ones(81)])
        weights, (squared_error,), *_ = np.linalg.lstsq(design, patch[window].ravel())
        fits.append([*weights[:4], squared_error / 81])
    names = [*(f"mean_{angle}" for angle in ANGLES), "variance"]
    assert_features(
        patch, mask, "mrf", dict(zip(names, np.mean(fits, axis=0), strict=True)), rel=1e-6, abs=1e-7
    )


def test_a_rectangle():
    mask = np.pad(np.ones((6, 12), bool), 8)
    values = measure(np.where(mask, 50.0, -800.0), mask)
    expected = {
        "size_area": 72,
        "size_convex_area": 72,
        "size_perimeter": 2 * (5 + 11),
        "size_major_axis": 12 * 4 / sqrt(12),
        "shape_elongation": 2,
        "shape_extent": 1,
        "shape_roughness": 1,
        "intensity_background_mean": -800,  # the box is full, so this is the ring around it
        "intensity_difference": 850,
        "glcm_sum_average": 2 * 42,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_a_disc():
    mask = np.zeros((121, 121), bool)
    mask[draw.disk((60, 60), 50)] = True
    values = measure(np.zeros(mask.shape), mask)
    assert values["size_equivalent_diameter"] == pytest.approx(100, rel=0.005)
    assert values["size_minor_axis"] == pytest.approx(100, rel=0.005)
    assert values["shape_circularity"] == pytest.approx(1, rel=0.05)
    assert values["shape_eccentricity"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("pixels", [[(0, 0)], [(3, 3), (3, 4)], [(0, 0), (9, 19)]])
@pytest.mark.parametrize("hu", [0.0, np.nan])
def test_tiny_and_uniform_regions_get_the_stated_values(pixels, hu):
    mask = np.zeros((10, 20), bool)
    mask[tuple(zip(*pixels, strict=True))] = True
    values = measure(np.full(mask.shape, hu), mask)
    assert np.isfinite(list(values.values())).all()
    ones = [
        "shape_circularity",
        "shape_roughness",
        "shape_compactness",
        "glcm_correlation",
        "glcm_energy",
    ]
    zeros = ["intensity_sd", "intensity_difference", "glcm_entropy", "glcm_contrast"]
    assert [values[name] for name in ones + zeros] == [1] * 5 + [0] * 4


def test_a_flat_window_has_no_markov_structure():
    mask = np.pad(np.ones((3, 3), bool), 8)
    assert set(measure(np.full(mask.shape, 37.0), mask, ["mrf"]).values()) == {0}


def test_padding_is_not_background():
    mask = np.pad(np.tri(6, dtype=bool), 8)
    patch = np.where(mask, 0.0, -700.0)
    patch[8, 10:] = np.nan
    assert measure(patch, mask)["intensity_background_min"] == -700


def test_nothing_is_read_beyond_six_pixels_from_the_box(blob):
    patch, mask = blob
    near = np.full_like(patch, 3000)
    near[4:-4, 4:-4] = patch[4:-4, 4:-4]
    assert measure(near, mask) == measure(patch, mask)


def test_all_63_are_in_the_docs():
    names = list(measure(np.zeros((3, 3)), np.ones((3, 3))))
    families = Counter(name.partition("_")[0] for name in names)
    assert families == {"size": 7, "shape": 7, "intensity": 9, "glcm": 11, "gabor": 24, "mrf": 5}
    page = (ROOT / "docs/features.md").read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in page] == []
