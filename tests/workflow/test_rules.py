"""What every rule must keep to."""

import pytest
from snakemake.api import ConfigSettings, ResourceSettings, SnakemakeApi

from tests.running import ROOT


@pytest.mark.parametrize("sources", [{}, {"annotations": "a", "images": "b", "diagnosis": "c"}])
def test_no_job_brings_another_rule_onto_its_node(sources, tmp_path, monkeypatch):
    """An input given as `rules.x.output` can rerun x there, under the jobs that read its files."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").touch()
    (tmp_path / "b").mkdir()
    (tmp_path / "c").touch()
    config = ConfigSettings(config=sources)
    with SnakemakeApi() as api:
        workflow = api.workflow(ResourceSettings(cores=1), config, snakefile=ROOT / "Snakefile")
        jobs = [rule for rule in workflow._workflow.rules if rule.script]
    assert {rule.name for rule in jobs} >= {"ingest", "features", "labels", "train", "summarise"}
    assert {rule.name: rule.dependencies for rule in jobs if rule.dependencies} == {}
