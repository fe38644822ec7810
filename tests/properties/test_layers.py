"""Imports go one way."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import teladi_sim

PACKAGE = Path(teladi_sim.__file__).parent
LAYERS = [
    *("registry", "inputs", "formulas", "dice", "estimate", "results", "game", "adventure"),
    *("balance", "mechanic", "figures", "documents", "starter", "widgets", "cli", "extras"),
]
OF_ONE_GAME = re.compile(
    r"(?i)teladi[ -]?(gain|rules)|2309|argon|boron|paranid|terran|yaki|quartermaster"
    r"|negotiat|haggl|trade|(?<![a-z])vot(e|ing)|boarding|fumbl|maneuver|duel"
)
HEIGHT = {name: height for height, name in enumerate(LAYERS)}


def imported_layers(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for package, *rest in ((prefix + alias.name).split(".") for alias in node.names):
                if package == "teladi_sim":
                    yield rest[0] if rest and rest[0] in HEIGHT else "widgets"  # any public name


def test_no_module_imports_from_its_own_height_or_above():
    wrong = [
        f"{file.relative_to(PACKAGE)} imports {other}"
        for file in PACKAGE.rglob("*.py")
        if (own := file.relative_to(PACKAGE).parts[0].removesuffix(".py")) != "__init__"
        for other in imported_layers(file)
        if other != own and HEIGHT[other] >= HEIGHT[own]
    ]
    assert wrong == []


def test_nothing_outside_the_extras_and_their_data_names_a_game():
    named = [
        f"{file.relative_to(PACKAGE)}: {found[0]}"
        for file in PACKAGE.rglob("*.*")
        if not {"extras", "data", "__pycache__"} & set(file.relative_to(PACKAGE).parts)
        and (found := OF_ONE_GAME.search(file.read_text(encoding="utf-8")))
    ]
    assert named == []


def test_the_extras_functions_are_public_names():
    assert {"check", "negotiate", "ad2309_duel"} <= set(dir(teladi_sim))
    assert all(callable(getattr(teladi_sim, name)) for name in teladi_sim.__all__)


def test_help_imports_nothing_heavy():
    program = "import sys, teladi_sim.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "pandas", "pydantic", "matplotlib", "icepool"} & set(loaded)
