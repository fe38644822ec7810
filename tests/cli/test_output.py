"""What --output writes, and what it refuses to replace."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import tomlkit
from openpyxl import load_workbook

from teladi_sim.inputs.files import bundled

ROLL = "roll 1d4 --trials 0"
VARIANT = 'extends = "teladi-gain"\n'


@pytest.mark.parametrize("name", ["a.csv", "a.JSON", "a.txt", "a.xlsx"])
def test_an_earlier_result_is_replaced(cli, name):
    Path(name).write_text("old")
    assert cli(f"{ROLL} --output {name}").exit_code == 0
    assert Path(name).read_bytes() != b"old"


@pytest.mark.parametrize("name", ["notes.md", "mine.ipynb", "rulebook.pdf", "README", "link.csv"])
def test_anything_else_needs_overwrite(cli, refused, name):
    Path("link.csv").symlink_to("notes.md")
    Path(name).write_text("mine")
    assert "--overwrite" in refused(f"{ROLL} --output {name}")
    assert Path(name).read_text() == "mine"
    assert cli(f"{ROLL} --output {name} --overwrite").exit_code == 0
    assert "25.0%" in Path(name).read_text() or "0.25" in Path(name).read_text()


@pytest.mark.parametrize(
    "output", ["top.txt", "base.txt", "soft.csv", "hard.csv", "./x/../top.txt"]
)
@pytest.mark.parametrize("command", ["partials --rules", "audit --rules", "compare teladi-gain"])
def test_an_input_is_never_replaced(cli, refused, command, output):
    files = {"base.txt": VARIANT, "top.txt": 'extends = "base.txt"\n'}
    for name, text in files.items():
        Path(name).write_text(text)
    Path("x").mkdir()
    Path("soft.csv").symlink_to("base.txt")
    Path("hard.csv").hardlink_to("base.txt")
    assert "is an input" in refused(f"{command} top.txt --output {output} --overwrite")
    assert {name: Path(name).read_text() for name in files} == files


def test_nor_is_a_part_of_a_campaign(refused):
    part = bundled("adventure")["the-silent-freighter"].read_bytes()
    Path("part.txt").write_bytes(part)
    crew = tomllib.loads(part.decode())["crew"]
    Path("all.toml").write_text(tomlkit.dumps({"crew": crew, "adventures": [{"file": "part.txt"}]}))
    assert "is an input" in refused("play all.toml --trials 100 --output part.txt")
    assert Path("part.txt").read_bytes() == part


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--output a.toml --overwrite", "never a TOML file"),
        ("--output a.xls", ".xlsx or .csv"),
        ("--output a.xlsx --format csv", "would not open"),
        ("--format xlsx", "needs a file"),
    ],
)
def test_a_file_is_what_its_name_says(refused, options, cause):
    assert cause in refused(f"{ROLL} {options}")


def test_a_workbook_holds_the_same_figures(cli, records):
    cli("roll 3d6 --trials 0 --output b.xlsx")
    header, *rows = load_workbook("b.xlsx").active.values
    expected = [pytest.approx(row) for row in records("roll 3d6 --trials 0")]
    assert [dict(zip(header, row, strict=True)) for row in rows] == expected


def test_csv_is_marked_as_unicode_for_excel_where_it_needs_to_be(cli):
    Path("v.toml").write_text(f'{VARIANT}factions."Élan".morale = 1', encoding="utf-8")
    cli("factions --rules v.toml --output names.csv")
    cli(f"{ROLL} --output plain.csv")
    assert Path("names.csv").read_text(encoding="utf-8").startswith("\ufeff")
    assert Path("plain.csv").read_bytes().isascii()


@pytest.mark.parametrize("style", ["table", "csv"])
def test_output_redirected_on_windows_loses_nothing(style):
    program = """
from teladi_sim.cli.output import to_screen
from teladi_sim.results.result import Result
import sys
to_screen(sys.argv[1])(Result({"who": ["\\u6cf0"], "modifier": [-1]}))
"""
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    text = subprocess.check_output([sys.executable, "-c", program, style], env=environment).decode()
    assert "泰" in text
