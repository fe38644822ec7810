"""`init`, and the files that it hands out."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import teladi_sim


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("template", ["2d6", "pool", "d20"])
def test_a_template_is_a_sound_game_with_an_adventure_worth_playing(template, cli, records):
    assert (
        "teladi-sim verdict --rules g/my-game.toml" in cli(f"init g --template {template}").stdout
    )
    assert records("audit --rules g/my-game.toml") == []
    assert 0.5 < records("play g/my-adventure.toml --rules g/my-game.toml")[0]["exact"] < 0.85
    assert not any("Teladi Gain" in file.read_text("utf-8") for file in Path("g").iterdir())
    game = Path("g/my-game.toml")
    game.write_text(re.sub(r"^# (?=\[|\w+ = )", "", game.read_text(), flags=re.MULTILINE))
    assert teladi_sim.load_rules(game).factions


def test_init_writes_files_that_work(records):
    written = records("init", "my game")
    assert {row["status"] for row in written} == {"written"}
    assert len(list(Path("my game").glob("*.ipynb"))) == 7
    changes = records("compare", "teladi-gain", "my game/my-variant.toml")
    assert "mended" in {row["change"] for row in changes}
    played = records("play", "my game/my-adventure.toml", "--rules", "my game/my-variant.toml")
    assert 0 < played[0]["exact"] < 1


def test_every_setting_that_the_variant_suggests_loads():
    teladi_sim.init(".")
    path = Path("my-variant.toml")
    path.write_text(re.sub(r"^# (?=\[|\w+ = )", "", path.read_text(), flags=re.MULTILINE))
    rules = teladi_sim.load_rules(path)
    assert (rules.check.dice, rules.vote.count) == ("2d6", "highest")
    assert "Navigator" in rules.roles


def test_the_next_command_is_on_one_line_however_long(cli):
    folder = "a long name " * 9 + "indeed"
    command = f"teladi-sim verdict --rules '{folder}/my-variant.toml'"
    assert command in cli("init", folder).stdout


def test_init_never_overwrites():
    Path("my-variant.toml").write_text("mine")
    result = teladi_sim.init(".")
    assert Path("my-variant.toml").read_text() == "mine"
    assert result.query("status == 'kept'")["file"].tolist() == ["my-variant.toml"]
    assert "Wrote 9 files" in result.about.headline


def test_init_refuses_a_file_for_a_folder(refused):
    Path("notes.txt").write_text("mine")
    assert "notes.txt: this is a file" in refused("init notes.txt")


def test_init_needs_no_notebook_packages():
    script = "import sys, teladi_sim; sys.modules['ipywidgets'] = None; teladi_sim.init('.')"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("1-tour.ipynb").exists()
