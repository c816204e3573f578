"""Sheets of real data, against what other routes and other people measured on it."""

import tarfile

import nibabel
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from lidc_cad.evaluation.intervals import Bootstrap
from lidc_cad.evaluation.readers import reader_agreement
from lidc_cad.io.images import read_image
from lidc_cad.nodules.crop import crop
from lidc_cad.nodules.masks import slice_masks
from tests.sheets import features, ingest, left_out

IBSI = {
    "size3d_volume": "morph_volume",
    "size3d_voxel_volume": "morph_vol_approx",
    "size3d_surface_area": "morph_area_mesh",
    "size3d_max_diameter": "morph_diam",
    "size3d_major_axis": "morph_pca_maj_axis",
    "size3d_minor_axis": "morph_pca_min_axis",
    "size3d_least_axis": "morph_pca_least_axis",
    "shape3d_surface_to_volume": "morph_av",
    "shape3d_sphericity": "morph_sphericity",
    "shape3d_elongation": "morph_pca_elongation",
    "shape3d_flatness": "morph_pca_flatness",
    "shape3d_box_density": "morph_vol_dens_aabb",
    "shape3d_solidity": "morph_vol_dens_conv_hull",
    "shape3d_convex_area_density": "morph_area_dens_conv_hull",
}
IBSI_RESEGMENTED = {
    **{
        f"intensity3d_{name}": f"stat_{name}"
        for name in ("mean", "median", "min", "max", "p10", "p90")
    },
    "intensity3d_variance": "stat_var",
    "intensity3d_skewness": "stat_skew",
    "intensity3d_kurtosis": "stat_kurt",
    "intensity3d_interquartile_range": "stat_iqr",
    "intensity3d_mean_absolute_deviation": "stat_mad",
}


def both_forms(archive, folder):
    """Unpack scans that come as DICOM with RTSTRUCT and as NIfTI, and give a row for each form."""
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    rows = []
    for scan in sorted(path.parent for path in folder.rglob("dicom")):
        nifti = [next((scan / "nifti" / part).iterdir()) for part in ("image", "mask")]
        rows += (scan, scan / "dicom/image", next((scan / "dicom/mask").iterdir())), (scan, *nifti)
    return pd.DataFrame(rows, columns=["patient", "image", "mask"])


def test_mri_gives_the_same_features_from_dicom_and_nifti(shared, tmp_path):
    data, _ = ingest(
        tmp_path, both_forms(shared / "datasets/sarcoma-mri.tar.xz", tmp_path), modality="mr"
    )
    values = features(data)
    assert values.shape == (4, 99)
    np.testing.assert_allclose(values[::2], values[1::2], rtol=1e-4, atol=1e-6)
    assert data.scans["pixel_checksum"].nunique() == 2


def test_ibsis_phantom_gives_its_reference_values(shared, tmp_path):
    rows = both_forms(shared / "datasets/ibsi-ct-phantom.tar.xz", tmp_path)
    image, mask = (nibabel.load(rows[key][1]) for key in ("image", "mask"))
    # Configuration A takes its statistics from -500 to 400 HU only.
    within = (mask.get_fdata() > 0) & (image.get_fdata() >= -500) & (image.get_fdata() <= 400)
    nibabel.save(nibabel.Nifti1Image(within.astype("u1"), mask.affine), tmp_path / "within.nii")
    values = features(ingest(tmp_path, pd.concat([rows, rows[1:].assign(mask="within.nii")]))[0])
    table = pd.read_csv(shared / "datasets/ibsi-ct-phantom-config-a.csv", sep=";", index_col="tag")
    for row, names in ((2, IBSI), (3, IBSI), (4, IBSI_RESEGMENTED)):
        for name, tag in names.items():
            value, tolerance = table.loc[tag]
            assert values[name][row] == pytest.approx(value, abs=tolerance), name


def test_a_sheet_of_lidcs_masks_gives_lidcs_nodules_and_features(lidc, scan_folders, tmp_path):
    per_scan = lidc.annotations.groupby("series_uid")
    with_pieces = per_scan["votes"].all().pipe(lambda is_whole: is_whole.index[~is_whole][:3])
    chosen = lidc.annotations[
        lidc.annotations["series_uid"].isin([*with_pieces, *lidc.scans["series_uid"][::60]])
    ]
    rows = []
    for uid, own in chosen.groupby("series_uid"):
        image = (
            read_image(scan_folders[uid])
            if len(list(scan_folders[uid].glob("*.dcm"))) > 1
            else None
        )
        step = lidc.geometries()[uid].slice_spacing
        # The tree has only the slices with a nodule. Alone, such a slice has no known thickness.
        if not image or np.abs(image.widths - step).max() > 0.01:
            continue
        for each in own.itertuples():
            drawn = slice_masks(lidc.contours[each.annotation_id])
            patch = crop(
                image, [{np.abs(image.heights - z).argmin(): m for z, m in drawn.items()}], 0
            )
            affine = np.diag([-1, -1, 1, 1]) @ patch.affine[:, [2, 1, 0, 3]]
            nibabel.save(
                nibabel.Nifti1Image(patch.mask.astype("u1").T, affine),
                tmp_path / f"{each.annotation_id}.nii",
            )
            rows.append(
                (
                    each.patient_id,
                    scan_folders[uid],
                    f"{each.annotation_id}.nii",
                    each.reader,
                    each.malignancy,
                )
            )
    rows = pd.DataFrame(rows, columns=["patient", "image", "mask", "reader", "malignancy"])
    data, _ = ingest(tmp_path, rows, ratings={"malignancy": [1, 2, 3, 4, 5]})
    assert left_out(data) == {}
    assert len(rows) > 80

    ours = data.annotations.sort_values("row")
    ids = ours["mask"].str.removesuffix(".nii")
    theirs = lidc.annotations.set_index("annotation_id").loc[ids]
    assert not theirs["votes"].all()
    same = ["series_uid", "votes", "largest", "width", "height", "malignancy"]
    assert ours[same].to_numpy().tolist() == theirs[same].to_numpy().tolist()
    pairs = pd.DataFrame(
        {"ours": ours["nodule_id"].array, "theirs": theirs["nodule_id"].array}
    ).drop_duplicates()
    assert pairs["ours"].is_unique
    assert pairs["theirs"].is_unique
    facts = [
        "n_readers",
        "p1",
        "p2",
        "p3",
        "p4",
        "p5",
        "spread",
        "dice",
        "centroid_x",
        "centroid_y",
        "centroid_z",
    ]
    np.testing.assert_allclose(
        data.nodules.set_index("nodule_id").loc[pairs["ours"], facts],
        lidc.nodules.set_index("nodule_id").loc[pairs["theirs"], facts],
        atol=0.011,
    )
    expected = pd.concat(
        [lidc.features(k).set_index("annotation_id") for k in ("with_outline", "largest")], axis=1
    )
    np.testing.assert_allclose(
        features(data)[list(expected)], expected.loc[ids], rtol=1e-3, atol=1e-4
    )


def test_lndbs_readers_lean_and_agree_as_scikit_learn_finds(shared, tmp_path):
    points, ratings = (
        pd.read_csv(shared / f"datasets/lndb/{each}trainNodules.csv") for each in ("", "chars_")
    )
    data, _ = ingest(
        tmp_path,
        ratings.merge(points),
        columns={"patient": "LNDbID", "reader": "RadID"},
        ratings={"malignancy": {"levels": [1, 2, 3, 4, 5], "unrated": 0}},
    )
    votes = data.annotations.dropna(subset="malignancy").astype({"malignancy": int})
    table = reader_agreement(
        data.annotations, data.scales.values(), Bootstrap(votes["patient_id"], 0)
    )
    assert len(table) == 5
    for row in table.itertuples():
        pairs = votes[votes["reader"] == row.reader].merge(
            votes[votes["reader"] != row.reader], on="nodule_id"
        )
        weights = 1 / pairs.groupby("nodule_id")["nodule_id"].transform("size")
        own, other = pairs["malignancy_x"], pairs["malignancy_y"]
        assert row.shared == pairs["nodule_id"].nunique() > 20
        assert row.lean == pytest.approx(np.average(own - other, weights=weights))
        assert row.kappa == pytest.approx(
            cohen_kappa_score(
                own, other, labels=range(1, 6), weights="quadratic", sample_weight=weights
            )
        )
        assert row.lean_low < row.lean < row.lean_high
