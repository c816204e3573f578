import json
from dataclasses import replace
from math import pi
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from skimage.measure import marching_cubes, mesh_surface_area

from lidc_cad.core.patch import Patch
from lidc_cad.core.records import Geometry
from lidc_cad.datasets.lidc.images import ScanReader
from lidc_cad.features.measure import measure_patch, measure_solid
from lidc_cad.features.region_3d import Region3D
from lidc_cad.features.regions import measure_regions
from lidc_cad.features.surface import surface
from lidc_cad.io.image_index import index_files
from tests.builders import box, dicom
from tests.features.phantoms import SPACING, phantom
from tests.running import ROOT

GEOMETRY = Geometry(1.0, 2.0, np.empty(0))
MIRP = json.loads(Path(__file__).with_name("mirp_values.json").read_text())["values"]


def ball(radius=10, spikes=False):
    z, y, x = np.indices((31, 61, 61)) - np.array([15, 30, 30]).reshape(3, 1, 1, 1)
    mask = z**2 + y**2 + x**2 <= radius**2
    return mask | (spikes & (z == 0) & (x * y == 0) & (abs(x + y) < radius + 8))


@pytest.mark.parametrize("seed", range(3))
def test_ibsi_features_equal_mirps(seed):
    ours = measure_solid(*phantom(seed), SPACING)
    assert {name: ours[name] for name in MIRP[seed]} == pytest.approx(MIRP[seed], rel=1e-5)


def test_a_ball_of_known_tissues():
    mask = ball()
    hu = np.select([ball(4), ball(7), mask], [600.0, 30.0, -500.0], -850.0)
    values = measure_solid(hu, mask, (0.5, 0.5, 0.5))
    expected = {
        "mm_equivalent_diameter": 10,
        "mm_longest_diameter": 10,
        "size3d_volume": 4 / 3 * pi * 5**3,
        "shape3d_flatness": 1,
        "density_calcified_share": 0.4**3,
        "density_solid_share": 0.7**3 - 0.4**3,
        "density_ground_glass_share": 1 - 0.7**3,
        "density_peak": 600,
        "context_far_mean": -850,
        "context_near_tissue_share": 0,
        "margin_radial_gradient": 1,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=0.1)


def test_margin_and_context_move_as_their_names_say():
    def of(mask, blur=0.0, wall=-850.0):
        hu = np.where(mask, 30.0, np.where(np.arange(61) > 40, wall, -850.0))
        return measure_solid(ndimage.gaussian_filter(hu, (0, blur, blur)), mask, (1, 1, 1))

    smooth, spiky = of(ball()), of(ball(spikes=True))
    assert of(ball(), blur=2)["margin_sharpness"] < 0.8 * smooth["margin_sharpness"]
    for name in ("margin_spike_share", "margin_concavity", "margin_radial_variation"):
        assert spiky[name] > smooth[name]
    assert (
        of(ball(), wall=40)["context_far_tissue_share"] > 0.1 > smooth["context_far_tissue_share"]
    )


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_read_beyond_ten_pixels_or_the_nodules_slices(seed):
    hu, mask = phantom(seed)
    ((slices, rows, columns),) = ndimage.find_objects(mask.astype(int))
    real = (
        slices,
        slice(rows.start - 10, rows.stop + 10),
        slice(columns.start - 10, columns.stop + 10),
    )
    fenced = np.full(hu.shape, 3000.0)
    fenced[real] = hu[real]
    assert measure_solid(fenced, mask, SPACING) == measure_solid(hu, mask, SPACING)


@pytest.mark.parametrize("hu", [0.0, np.nan])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 2, 5), (3, 1, 1)])
def test_tiny_and_uniform_nodules_are_finite_and_all_are_in_the_docs(shape, hu):
    values = measure_solid(np.full(shape, hu), np.ones(shape, bool), SPACING)
    assert np.isfinite(list(values.values())).all()
    page = (ROOT / "docs/features_3d.md").read_text(encoding="utf-8")
    assert [name for name in values if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    ("region", "voxels", "mean"),
    [
        ("consensus_25", 100, 16),
        ("consensus_50", 36, 400 / 9),
        ("consensus_100", 16, 100),
        ("pmap", (100 + 36 + 16) / 3, 4800 / 152),
    ],
)
def test_regions_of_a_panel(region, voxels, mean):
    hu, reads = np.zeros((40, 40)), []
    hu[10:14, 10:14] = 100
    readers = [[box(10, 10, side, side)] for side in (10, 6, 4)]
    outlines = {"nodule_id": {"N": readers}, "annotation_id": {"A": readers[:1]}}
    measured = measure_regions(outlines, GEOMETRY, lambda uid, z: reads.append(z) or hu)
    assert (len(measured), reads) == (6, [0]), "a slice is read once for all regions"
    (values,) = (values for name, _, values in measured if name == region)
    assert (values["size3d_voxel_volume"], values["intensity3d_mean"]) == pytest.approx(
        (2 * voxels, mean)
    )


def test_a_missing_slice_leaves_the_outline_out(tmp_path):
    series, _ = index_files([str(dicom(tmp_path / "a.dcm", np.zeros((40, 40), np.int16)))])
    outlines = {"annotation_id": {"A": [[box(10, 10, 5, 5), box(10, 10, 5, 5, z=2.0)]]}}
    ((*_, reason),) = measure_regions(
        outlines, GEOMETRY, lambda *at: ScanReader().read(series, *at).hu
    )
    assert "slice is not among" in reason


@pytest.mark.parametrize("seed", range(60))
def test_the_surface_equals_scikit_images_and_its_hull_qhulls(seed):
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=rng.integers(1, 14, 3)), seed % 3)
    mask, spacing = np.pad(field >= np.quantile(field, rng.random()), 1), rng.uniform(0.4, 3, 3)
    vertices, faces, _, _ = marching_cubes(mask, 0.5)
    vertices = vertices * spacing
    a, b, c = vertices[faces.T]
    hull, volume = ConvexHull(vertices), abs((a * np.cross(b, c)).sum()) / 6
    theirs = (
        mesh_surface_area(vertices, faces),
        volume,
        hull.area,
        hull.volume,
        pdist(vertices).max(),
        np.ptp(vertices, axis=0).prod(),
    )
    assert surface(mask[1:-1], spacing) == pytest.approx(theirs, rel=1e-9)


@pytest.mark.parametrize(
    ("share", "spacing"),
    [(0.75, (1, 1, 1)), (256, (1, 1, 1)), (1, (1, 1)), (1, (1, 1, -1)), (1, (1, 1, np.nan))],
)
def test_shares_of_readers_and_impossible_spacings_are_refused(share, spacing):
    mask = np.ones((3, 4, 5))
    mask[1:] = share
    with pytest.raises(ValueError, match="must be"):
        measure_solid(np.zeros(mask.shape), mask, spacing)


@pytest.mark.parametrize("seed", range(20))
def test_depth_is_scipys_distance_transform(seed):
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=(3, *rng.integers(2, 40, 2))), seed % 4)
    mask = field >= np.quantile(field, rng.random())
    region = Region3D(Patch.of(field, mask, SPACING))
    for plane, ours in zip(region.mask, region.depth, strict=True):
        inside, outside = map(ndimage.distance_transform_edt, (plane, ~plane))
        np.testing.assert_array_equal(ours, inside - outside if plane.any() else -np.inf)


def test_a_family_that_needs_ct_refuses_other_images():
    patch = replace(Patch.of(np.ones((1, 3, 3)), np.ones((1, 3, 3), bool), SPACING), modality="mr")
    assert measure_patch(patch, ["size", "size3d"])["size_area"] == 9
    with pytest.raises(ValueError, match="density features need CT"):
        measure_patch(patch, ["density"])
