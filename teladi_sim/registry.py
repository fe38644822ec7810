"""Finding what the extras add, so that nothing else need import or name one.

An extra is a package in `extras/`. It adds to the core through modules with these names, each of
which it may leave out:

- `ruleset`: `RULESET`, the model of its files.
- `events`: `EVENTS`, its kinds of event.
- `mix`: what it adds to generated adventures.
- `findings`: what it adds to the audit.
- `measures`: where its rules are no `Game`: its `tune`, its `fun`, and what `compare` watches.
- `readings`: the rules and numbers that its text leaves open, for the notebooks' editor.
- `logs`: the checks that a playtest log is held against, where its rules are no `Game`.
- `chapters`: what it adds to the reports.
- `commands`: `SECTIONS`, its part of the command line, and `TUNE`, the options of its own `tune`.
- `widgets`: a package whose modules are imported as if they were in `teladi_sim.widgets`.

Its public functions are listed in `extras/__init__.pyi`.
"""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

_EXTRAS = import_module("teladi_sim.extras")

DEFAULT_RULESET: str = _EXTRAS.DEFAULT_RULESET


@cache
def extensions(hook: str) -> tuple[ModuleType, ...]:
    """Every extra's module of this name."""
    packages = pkgutil.iter_modules(_EXTRAS.__path__, f"{_EXTRAS.__name__}.")
    return tuple(filter(None, (_module(package.name, hook) for package in packages)))


def extension(rules: object, hook: str) -> ModuleType | None:
    """The module of this name in the extra whose model `rules` has."""
    return _module(type(rules).__module__.rpartition(".")[0], hook)


@cache
def _module(package: str, hook: str) -> ModuleType | None:
    name = f"{package}.{hook}"
    return import_module(name) if find_spec(name) else None
