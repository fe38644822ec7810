"""The examples in the README and docs/ run, their links lead somewhere, and nothing is left out."""

import re
import shlex
from pathlib import Path

import click
import pytest

import teladi_sim
from teladi_sim.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_examples_run(page, cli):
    """A `text` block must appear in what the command before it printed."""
    namespace, printed = {}, ""
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "toml" and (name := re.match(r"# (\S+\.toml)\n", code)):
            Path(name[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "sh":
            printed = ""
            for line in re.findall(r"^teladi-sim (.*)", code.replace("\\\n", ""), re.MULTILINE):
                result = cli(shlex.join(shlex.split(line, comments=True)))
                assert result.exit_code == 0, f"{line}\n{result.stderr}"
                printed += result.stdout
        elif language == "text" and printed:
            assert " ".join(code.split()) in " ".join(printed.split())
            printed = ""


@each_page
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def commands(group):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from (f"{name} {inner}" for inner in commands(command))
        else:
            yield name


def test_the_references_name_every_command_and_function():
    for page, names in (("command-line.md", commands(main)), ("python.md", teladi_sim.__all__)):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        assert [name for name in names if not re.search(f"`{name}[` (]", text)] == []
