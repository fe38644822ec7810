"""The wheel, installed in an environment of its own and used far from the checkout."""

import os
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from pypdf import PdfReader

ROOT = Path(__file__).parents[2]
UV = os.environ.get("UV", "uv")


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source archive, so that this is checked too."""
    dist = tmp_path_factory.mktemp("dist")
    run(UV, "build", "--python", sys.executable, "--out-dir", dist, cwd=ROOT)
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    """The environment's `bin`. It has no extras yet."""
    venv = tmp_path_factory.mktemp("venv")
    run(UV, "venv", "--python", sys.executable, venv, cwd=venv)
    run(UV, "pip", "install", "--python", venv, wheel, cwd=venv)
    return venv / "bin"


def test_the_wheel_holds_the_package_and_its_types_alone(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    types = {"teladi_sim/py.typed", "teladi_sim/__init__.pyi", "teladi_sim/extras/__init__.pyi"}
    assert types <= set(names)
    assert all(name.startswith("teladi_sim") for name in names)


@pytest.mark.parametrize(
    "platform", ["x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_reports_and_notebooks_need_no_compiler(platform, tmp_path):
    sync = "sync --frozen --dry-run --no-build --no-install-project --no-dev --extra notebooks"
    where = ("--python", sys.executable, "--python-platform", platform)
    run("env", f"UV_PROJECT_ENVIRONMENT={tmp_path}", UV, *sync.split(), *where, cwd=ROOT)


def test_version_and_completion(programs, tmp_path):
    command = programs / "teladi-sim"
    assert version("teladi-sim") in run(command, "--version", cwd=tmp_path)
    typed = ("_TELADI_SIM_COMPLETE=bash_complete", "COMP_WORDS=teladi-sim ini", "COMP_CWORD=1")
    assert run("env", *typed, command, cwd=tmp_path).split() == ["plain,init"]


def test_two_commands_from_an_empty_folder_to_a_verdict(programs, tmp_path):
    run(programs / "teladi-sim", "init", ".", "--template", "2d6", cwd=tmp_path)
    verdict = run(programs / "teladi-sim", "verdict", "--rules", "my-game.toml", cwd=tmp_path)
    assert verdict.startswith("Is it fair? Yes")


def test_init_then_report_then_a_notebook(wheel, programs, tmp_path):
    run(programs / "teladi-sim", "init", ".", cwd=tmp_path)
    notebooks = [path.name for path in sorted((ROOT / "notebooks").glob("[0-9]*.ipynb"))]
    assert [path.name for path in sorted(tmp_path.glob("*.ipynb"))] == notebooks

    run(programs / "teladi-sim", "report", cwd=tmp_path)
    reports = list(tmp_path.glob("reports/*.pdf"))
    assert {"teladi-gain.pdf", "teladi-gain-card.pdf", "ad-2309.pdf"} < {p.name for p in reports}
    assert (tmp_path / "reports" / "teladi-gain.html").exists()
    assert all(PdfReader(path).pages[0].extract_text() for path in reports)

    run(UV, "pip", "install", "--python", programs.parent, f"{wheel}[notebooks]", cwd=tmp_path)
    run(programs / "python", ROOT / "tests" / "notebook_runner.py", notebooks[2], cwd=tmp_path)
    run(programs / "python", "-c", "from teladi_sim.widgets import ad2309, trade", cwd=tmp_path)
