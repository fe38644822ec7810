"""Monte Carlo balance analysis for tabletop role-playing rules.

`__init__.pyi` lists the public names. Each is imported on first use, so that `--help` is quick.
"""

import ast
from pathlib import Path

import lazy_loader

from teladi_sim import extras


def _public_names() -> dict[str, list[str]]:
    """By module. `lazy_loader.attach_stub` would do, but for the star that brings the extras'."""
    names: dict[str, list[str]] = {}
    for line in ast.parse(Path(__file__).with_suffix(".pyi").read_text(encoding="utf-8")).body:
        if isinstance(line, ast.ImportFrom) and line.module:
            names.setdefault(line.module, []).extend(alias.name for alias in line.names)
    return names | {"extras": extras.__all__}


__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs=_public_names())
