import re
import subprocess
import sys
from pathlib import Path

import teladi_sim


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


def test_init_never_overwrites():
    Path("my-variant.toml").write_text("mine")
    result = teladi_sim.init(".")
    assert Path("my-variant.toml").read_text() == "mine"
    assert result.query("status == 'kept'")["file"].tolist() == ["my-variant.toml"]
    assert "Wrote 8 files" in result.about.headline


def test_init_refuses_a_file_for_a_folder(refused):
    Path("notes.txt").write_text("mine")
    assert "notes.txt: this is a file" in refused("init notes.txt")


def test_init_needs_no_notebook_packages():
    script = "import sys, teladi_sim; sys.modules['ipywidgets'] = None; teladi_sim.init('.')"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("1-tour.ipynb").exists()
