"""The four types, on data that is not LIDC's."""

import numpy as np
import pandas as pd
import pytest

from lidc_cad.core.scale import Scale
from lidc_cad.evaluation.cross_validation import cross_validate
from lidc_cad.evaluation.fitting import fit
from lidc_cad.evaluation.leaderboard import leaderboard
from lidc_cad.io.image import Image
from lidc_cad.io.tables import read_columns, write_columns
from lidc_cad.nodules.crop import crop
from lidc_cad.nodules.masks import voxel_masks
from lidc_cad.papers.zinovev2012.protocol import splits
from lidc_cad.prediction.model_file import load_model, save_model
from lidc_cad.prediction.saved import saved_model
from lidc_cad.settings.experiment import Experiment
from tests.builders import training_set_on

SCALES = [
    Scale("malignant", ("no", "yes"), low=("no",), high=("yes",)),
    Scale("birads", ("2", "3", "4a", "4b", "4c", "5"), low=("2", "3"), high=("4c", "5")),
    Scale("score", tuple(range(12)), low=(0, 1, 2), high=(9, 10, 11)),
]


@pytest.mark.parametrize("scale", SCALES, ids=lambda scale: scale.name)
def test_any_scale_is_learnt_scored_stored_and_saved(scale, tmp_path):
    data, models = (
        training_set_on(scale),
        ["bdt", {"type": "bdt", "name": "two", "label": "binary"}],
    )
    experiment = Experiment(features=["size"], models=models, repeats=2, folds=3)
    predictions, _ = cross_validate(data, experiment, splits(data, experiment, 0), 0)
    board = leaderboard(predictions, "bdt", 0).query("subset == 'cv'").set_index("model")
    assert board.loc["bdt", "rps_high"] < board.loc["prior", "rps_low"]
    assert board.loc[["bdt", "two"], "auc"].min() > 0.85

    write_columns(predictions.table, tmp_path / "a.npz")
    pd.testing.assert_frame_equal(read_columns(tmp_path / "a.npz"), predictions.table)

    out_of_fold = predictions.where(model="bdt", repeat=1, subset="cv")
    fitted = fit(experiment.lead_model, data, data.scored, 0)
    save_model(saved_model(fitted, data, out_of_fold, {}), tmp_path / "m.npz")
    assert load_model(tmp_path / "m.npz").scale == scale


@pytest.mark.parametrize("seed", range(20))
def test_a_patchs_affine_leads_to_the_voxels_that_it_was_cut_from(seed):
    rng = np.random.default_rng(seed)
    steps = rng.permutation(np.diag([0.5, 0.8, 0])[:2]) * rng.choice([-1, 1], (2, 1))
    lean = rng.integers(-1, 2, 2) @ steps  # as under a tilted gantry
    volume, origins = rng.random((6, 30, 30)), rng.normal(size=3) + np.outer(range(6), [0, 0, 2])
    image = Image(
        origins + np.outer(range(6), lean), steps, (30, 30), volume.__getitem__, modality="mr"
    )
    voxels = np.unique(rng.integers([1, 8, 8], [5, 22, 22], (20, 3)), axis=0)

    patch = crop(image, [voxel_masks(voxels)], margin=3, extra_slices=1)
    assert patch.modality == "mr"
    for each in (patch, patch.supine()):
        places = np.argwhere(each.mask)
        located = image.locate(places @ each.affine[:3, :3].T + each.affine[:3, 3])
        assert sorted(located.round(6).tolist()) == voxels.tolist()
        assert each.pixels[each.mask].tolist() == volume[*located.round().astype(int).T].tolist()
    assert np.diag(patch.supine().affine[[2, 1, 0]]).min() > 0
