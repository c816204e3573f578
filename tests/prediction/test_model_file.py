import json
import pickle
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

from lidc_cad.datasets.lidc.scales import MALIGNANCY
from lidc_cad.errors import InputError
from lidc_cad.models.base import DistributionClassifier
from lidc_cad.prediction.model_file import load_model, save_model

# One model of each type as format 1 saved it, and what each predicted then. Never regenerate these.
STORED = Path(__file__).with_name("format_1")
THEN = json.loads((STORED / "predictions.json").read_text())


@pytest.mark.parametrize("kind", [kind for kind in THEN if kind != "X"])
def test_stored_models_predict_as_they_did_and_survive_saving_again(kind, tmp_path):
    stored = load_model(STORED / f"{kind}.npz")
    save_model(stored, tmp_path / "again.npz")
    for model in (stored, load_model(tmp_path / "again.npz")):
        tolerance = 1e-3 if kind == "sklearn" else 1e-9  # that one is fitted again
        np.testing.assert_allclose(
            model.fitted.predict(np.array(THEN["X"])), THEN[kind], atol=tolerance
        )


def test_a_stored_binary_model_predicts_ratings_as_it_did():
    stored = STORED.with_name("format_2")
    shares = load_model(stored / "binary.npz").fitted.predict(np.array(THEN["X"]))
    np.testing.assert_allclose(shares, json.loads((stored / "predictions.json").read_text()))


@pytest.mark.parametrize("kind", [kind for kind in THEN if kind != "X"])
def test_a_model_stored_in_format_3_predicts_as_it_did(kind):
    model = load_model(STORED.with_name("format_3") / f"{kind}.npz")
    assert model.scale == MALIGNANCY
    shares = model.fitted.predict(np.array(THEN["X"]))
    np.testing.assert_allclose(shares, THEN[kind], atol=1e-3 if kind == "sklearn" else 1e-9)


@pytest.mark.parametrize("folder", ["format_1", "format_3"])
def test_stored_models_open_after_a_class_and_its_attribute_are_renamed(folder, monkeypatch):
    class MeanLabel(DistributionClassifier):
        saved: ClassVar = {"prior": "mean_label_"}

        def predict_proba(self, X):
            return np.tile(self.mean_label_, (len(X), 1))

    monkeypatch.setattr("lidc_cad.models.estimator_of", {"prior": MeanLabel}.get)
    model = load_model(STORED.with_name(folder) / "prior.npz")
    assert isinstance(model.fitted.estimator, MeanLabel)
    np.testing.assert_allclose(model.fitted.predict(np.array(THEN["X"])), THEN["prior"])


def rewritten(path, **changes):
    with np.load(STORED / "bdt.npz") as arrays:
        np.savez(path, **{**arrays, **changes})
    return path


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a user's file was unpickled",)


def test_pickles_are_never_loaded(tmp_path):
    (tmp_path / "a.npz").write_bytes(pickle.dumps(Trap()))
    for path in (tmp_path / "a.npz", rewritten(tmp_path / "b.npz", array0=np.array([Trap()]))):
        with pytest.raises(InputError, match="is not a model saved by lidc-cad"):
            load_model(path)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    path = rewritten(tmp_path / "a.npz", model=np.frombuffer(b'{"format": 4}', np.uint8))
    with pytest.raises(InputError, match=r"format 4\. Upgrade"):
        load_model(path)


@pytest.mark.parametrize(("child", "message"), [(0, "a tree loops"), (10**9, "is not a model")])
def test_a_tree_that_loops_or_leads_nowhere_is_refused(tmp_path, child, message):
    model = load_model(STORED / "bdt.npz")
    tree = model.fitted.estimator.tree_
    tree.left[0] = tree.right[0] = child
    save_model(model, tmp_path / "a.npz")
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "a.npz")
