import inspect
import re

import pytest
import yaml

import lidc_cad
from lidc_cad import models
from lidc_cad.core.dataset import Dataset
from lidc_cad.core.patch import Patch
from lidc_cad.core.predictions import Predictions
from lidc_cad.core.scale import Scale
from lidc_cad.features.measure import measure, measure_patch, measure_solid
from lidc_cad.settings.dataset import Columns, Outcome, Rating, Sheet
from lidc_cad.settings.experiment import Experiment
from lidc_cad.settings.project import Settings
from lidc_cad.settings.selection import HoldOut
from lidc_cad.settings.tournament import NoduleTournament, TableTournament
from tests.manual import PAGES, blocks, text
from tests.running import ROOT

LINK = r"\]\((?!https:)([^)#]*)#?([^)]*)\)"


def test_the_python_page_runs_without_images(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for language, _, code in blocks("docs/python.md"):
        if language == "python" and "images=" not in code:
            exec(code, {})
    assert "'size_area': 160.0" in capsys.readouterr().out


@pytest.mark.parametrize(
    "page", ["README.md", "config/README.md", "docs/tournament.md", "docs/datasets.md"]
)
def test_the_configs_shown_are_valid(page):
    configs = [each for each in blocks(page) if each.language == "yaml"]
    assert configs
    for block in configs:
        Settings.model_validate({"experiments": {"paper": {}}, **yaml.safe_load(block.code)})


@pytest.mark.parametrize("key", [*Settings.model_fields, *Experiment.model_fields])
def test_every_setting_is_documented(key):
    assert f"| `{key}` |" in text("config/README.md")
    assert f"{key}:" in text("config/config.yaml")


def test_every_filter_and_tournament_setting_is_documented():
    assert [key for key in HoldOut.model_fields if f"`{key}`" not in text("config/README.md")] == []
    keys = TableTournament.model_fields | NoduleTournament.model_fields
    assert [key for key in keys if f"`{key}`" not in text("docs/tournament.md")] == []


def test_every_setting_of_a_sheet_is_documented():
    keys = {key for part in (Sheet, Columns, Rating, Outcome) for key in part.model_fields}
    assert [key for key in keys - {"name"} if f"`{key}`" not in text("docs/datasets.md")] == []


def test_links_lead_somewhere():
    links = [(page, *link) for page in PAGES for link in re.findall(LINK, text(page))]
    assert len(links) > 50
    for page, target, anchor in links:
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), (page, target)
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_manual_names_only_code_that_exists():
    named = {path for page in PAGES for path in re.findall(r"`(\w+/[\w/]+\.py)`", text(page))}
    added = {block.file for page in PAGES for block in blocks(page)}
    assert len(named) > 10
    missing = (p for p in named - added if not (ROOT / p).exists())
    assert [path for path in missing if not (ROOT / "src/lidc_cad" / path).exists()] == []


PUBLIC = [
    lidc_cad.load,
    lidc_cad.predict,
    measure,
    measure_solid,
    measure_patch,
    Scale,
    Patch,
    Dataset,
    Predictions,
]


@pytest.mark.parametrize("public", PUBLIC + [getattr(models, name) for name in models.__all__])
def test_a_public_docstring_has_every_parameter_and_an_example(public):
    listed = re.findall(r"(?m)^(?:\*\*)?([\w, ]+?)(?: : .*)?$", inspect.getdoc(public))
    assert set(inspect.signature(public).parameters) <= set(", ".join(listed).split(", "))
    assert ">>> " in public.__doc__
