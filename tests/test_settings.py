import json

import pytest
import yaml

from lidc_cad.errors import InputError
from lidc_cad.models import estimator_of
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.files import read_config
from lidc_cad.settings.model_types import MODEL_TYPES
from lidc_cad.settings.project import Settings, load_settings
from tests.running import ROOT

DEFAULTS = yaml.safe_load((ROOT / "config/config.yaml").read_text())


def test_a_new_experiment_is_the_papers_but_split_by_patient():
    settings = load_settings({**DEFAULTS, "experiments": {**DEFAULTS["experiments"], "new": None}})
    assert settings.experiments["paper"].split == "nodule"
    assert settings.experiments["new"] == settings.experiments["paper"].switched("split")


def test_model_defaults_are_the_estimators_own():
    for model in Experiment(models=[kind for kind in MODEL_TYPES if kind != "sklearn"]).models:
        defaults = estimator_of(model.type)().get_params()
        defaults.pop("random_state", None)
        defaults.pop("ordered", None)  # the scale says
        assert model.estimator_settings == json.loads(json.dumps(defaults))


def test_the_schema_is_current():
    schema = json.loads((ROOT / "workflow/schemas/config.schema.json").read_text())
    assert schema == Settings.model_json_schema(), "run `make schema`"


@pytest.mark.parametrize(
    "path", sorted((ROOT / "config/examples").glob("*.yaml")), ids=lambda p: p.name
)
def test_examples_are_valid(path):
    settings = load_settings({**DEFAULTS, **yaml.safe_load(path.read_text())})
    assert settings.selected + settings.selected_tournaments == settings.run


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image": "x"}, "unknown key 'image'. Did you mean 'images'"),
        ({"folds": 3}, "goes under an experiment's name"),
        ({"mine": {"folds": 3}}, "go under `experiments:`"),
        ({"experiments": {"a": "folds:3"}}, "experiments.a: must be settings"),
        ({"seed": "x"}, "seed: .*'x'"),
        ({"seed": True}, "seed: must be a number"),
        ({"run": ["papr"]}, "no experiment is 'papr'. Did you mean 'paper'"),
        ({"compare": ["paper", "paper"]}, "compare: must be a list of pairs"),
        ({"compare": [["paper", "paper/bdtt"]]}, "compare: .*Did you mean 'paper/bdt'"),
        ({"tournaments": {"Paper": {}}}, "'Paper' is given twice"),
        ({"tournaments": {"t": {"target": "x"}}}, "tournaments.t: .*It needs `table`"),
        ({"tournaments": {"t": {"table": "x"}}}, "tournaments.t.target: must be given"),
        ({"tournaments": {"t": {"table": "x", "target": "y"}}}, "t.table: x does not exist"),
        ({"tournaments": {"t": {"rating": "calcification"}}}, "no high and low side"),
        ({"images": "no/such"}, "images: no/such does not exist"),
        ({"images": __file__}, "images: .* must be a folder"),
        ({"diagnosis": "Bundled"}, "diagnosis: Bundled does not exist.*bundled"),
        ({"images": str(ROOT), "results": str(ROOT / "out")}, "inside the input"),
        ({"results": __file__}, "results: .* must be a folder"),
        ({"experiments": {"Data": {}}}, "'Data' is the name of another results folder"),
        ({"experiments": {"../up": {}}}, "letters, digits"),
        ({"experiments": {"a": {}, "A": {}}}, "'A' is given twice"),
    ],
)
def test_a_bad_setting_is_named(change, message):
    with pytest.raises(InputError, match=message):
        load_settings({**DEFAULTS, **change})


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        ({"fold": 5}, ": unknown key 'fold'. Did you mean 'folds'"),
        ({"folds": 1}, ".folds: .*2, but it is 1"),
        ({"rating": "malignant"}, ".rating: .*'malignant'"),
        ({"features": ["size", "texture"]}, ".features.1: .*'texture'"),
        ({"features": []}, ".features"),
        ({"models": ["cart"]}, ".models.0: .*'cart'"),
        ({"models": ["prior"]}, ".models: list at least one"),
        ({"models": ["bdt", "bdt"]}, ".models: 'bdt' is given twice"),
        ({"models": [{"type": "bdt", "min_leaf": 3}]}, ".*Did you mean 'min_samples_leaf'"),
        ({"models": [{"bdt": {}}]}, ".models: .*`type`"),
        ({"features": ["own"]}, ".*need `feature_table`"),
        ({"region": "pmap"}, ".*`region: pmap` has no effect"),
        ({"rating": "calcification", "models": ["kernel"]}, ".*cannot use kernel"),
        ({"reports": ["learning_curve"]}, ".*needs an active model"),
        ({"models": [{"type": "sklearn", "estimator": "os.system"}]}, ".*not a classifier"),
        ({"models": [{"type": "sklearn", "estimator": "sklearn.svm.SVR"}]}, ".*not a classifier"),
        (
            {"models": [{"type": "sklearn", "estimator": "sklearn.svm.SVC", "params": {"c": 1}}]},
            ".*'c'",
        ),
        (
            {"models": [{"type": "sklearn", "estimator": "sklearn.svm.SVC", "params": {"C": -1}}]},
            ".*'C'",
        ),
        ({"filters": {"thickness": 2}}, ".filters: .*Did you mean 'slice_thickness'"),
        ({"filters": {"diameter_mm": [3, 9]}}, ".filters.diameter_mm: must be a number or like"),
        ({"filters": {"diameter_mm": {"min": 9, "max": 3}}}, ".*`min` is above `max`"),
        ({"hold_out": {"patients": "no.csv"}}, ".hold_out.patients: no.csv does not exist"),
        ({"hold_out": {"release": "later"}, "validation": "locked"}, ".*both choose"),
        ({"rating": "calcification", "label": "median"}, ".*has no median label"),
        ({"cohort": [8]}, ".cohort: must be"),
        ({"cohort": "first"}, ".cohort: first does not exist.*first_release"),
    ],
)
def test_a_bad_experiment_is_named(experiment, message):
    with pytest.raises(InputError, match=f"experiments.mine{message}"):
        load_settings({"experiments": {"mine": experiment}})


def test_a_key_given_twice_is_named(tmp_path):
    (tmp_path / "a.yaml").write_text("experiments:\n  mine: {folds: 3}\n  mine: {folds: 5}\n")
    with pytest.raises(InputError, match="line 3: 'mine' is given twice"):
        read_config(tmp_path / "a.yaml")


def test_the_checks_are_of_the_same_best():
    beyond, checked = (
        load_settings(yaml.safe_load((ROOT / f"config/examples/{name}.yaml").read_text()))
        for name in ("beyond", "best_checked")
    )
    for experiment in checked.experiments.values():
        assert experiment.lead_model == beyond.experiments["beyond"].lead_model
