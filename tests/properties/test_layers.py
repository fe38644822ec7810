"""Imports go one way."""

import ast
import subprocess
import sys
from pathlib import Path

import teladi_sim

PACKAGE = Path(teladi_sim.__file__).parent
LAYERS = [
    *({"inputs"}, {"dice"}, {"estimate"}, {"results"}, {"teladi", "ad2309"}, {"rulesets"}),
    *({"adventure"}, {"analysis"}, {"figures"}, {"pdf", "starter"}, {"widgets"}, {"cli"}),
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}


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


def test_help_imports_nothing_heavy():
    program = "import sys, teladi_sim.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "pandas", "pydantic", "matplotlib", "icepool"} & set(loaded)
