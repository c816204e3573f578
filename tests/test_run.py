"""What `lidc-cad run` and `snakemake` make of config files and profiles."""

import subprocess
import sys
from pathlib import Path

import pytest

from lidc_cad.cli.run import snakemake_command
from lidc_cad.errors import InputError
from lidc_cad.settings.files import check_none_ignored
from tests.running import ROOT

CONFIG = "# Größe\nresults: résultats\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)
    Path("config").mkdir()


@pytest.mark.parametrize("name", ["config.yaml", "config.yml", "Config.YAML"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_folders_config_counts_however_saved(name, encoding):
    Path("config", name).write_text(CONFIG, encoding)
    command = snakemake_command([])
    assert Path(command[command.index("--configfile") + 1]).read_text("utf-8-sig") == CONFIG


def test_no_second_config_is_ignored():
    for name in ("config.yaml", "config.yml"):
        Path("config", name).write_text(CONFIG)
    with pytest.raises(InputError, match="Keep one"):
        snakemake_command([])
    with pytest.raises(InputError, match=r"config\.yml would be ignored"):
        check_none_ignored(Path(), [Path("config/config.yaml")])
    assert "config/config.yaml" in snakemake_command(["--configfile", "config/config.yml"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "mine.yaml does not exist"),
        (CONFIG.encode("cp1252"), "mine.yaml is not UTF-8"),
        (b"experiments:\n\tmine: {}", "mine.yaml, line 2, is not YAML"),
        (b"", "mine.yaml must hold settings"),
        (b"\0\1\2", "mine.yaml is not a YAML file"),
    ],
)
def test_snakemake_itself_explains_a_bad_config_file(content, message):
    if content is not None:
        Path("mine.yaml").write_bytes(content)
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        ROOT / "Snakefile",
        "--configfile",
        "mine.yaml",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("profile", "adds_cores"), [("", True), ("none", True), ("mine", False)])
def test_a_profile_keeps_its_cores(monkeypatch, profile, adds_cores):
    monkeypatch.setenv("SNAKEMAKE_PROFILE", profile)
    assert ("--cores" in snakemake_command([])) == adds_cores
