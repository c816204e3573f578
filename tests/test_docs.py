import re

import pytest
import yaml

from lidc_cad.settings import Experiment, Settings, load_settings
from tests.running import ROOT

PAGES = [
    ROOT / "README.md",
    *ROOT.glob("docs/*.md"),
    ROOT / "config/README.md",
    ROOT / "results/README.md",
]


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )


def test_the_python_page_runs(bundled_run, monkeypatch, capsys):
    monkeypatch.chdir(bundled_run)
    for code in blocks("docs/python.md", "python"):
        exec(code, {})
    assert "'size_area': 160.0" in capsys.readouterr().out


def test_the_readmes_experiment_is_valid():
    assert load_settings(yaml.safe_load(blocks("README.md", "yaml")[0])).selected == ["spiculation"]


@pytest.mark.parametrize("key", [*Settings.model_fields, *Experiment.model_fields])
def test_every_setting_is_documented(key):
    assert f"| `{key}` |" in (ROOT / "config/README.md").read_text(encoding="utf-8")
    assert f"{key}:" in (ROOT / "config/config.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
