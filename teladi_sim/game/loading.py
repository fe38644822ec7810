"""Loading a ruleset of any game, through its chain of `extends`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.files import DATA, Source, label, locate, read_toml
from teladi_sim.inputs.names import pick
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.inputs.tables import found, merged
from teladi_sim.registry import DEFAULT_RULESET, extensions

MAX_EXTENDS = 32

Rules: TypeAlias = Ruleset | Source | None
"""A loaded ruleset, a bundled one's name, or a file. None is the game's own bundled ruleset."""
RulesT = TypeVar("RulesT", bound=Ruleset)


def load_rules(rules: Rules = None, changes: Mapping[str, Any] | None = None) -> Ruleset:
    """Load a ruleset, and apply any changes by dotted key: `{"check.ties": "succeed"}`."""
    if not isinstance(rules, Ruleset):
        with at("rules"):
            path = locate(DEFAULT_RULESET if rules is None else rules, "ruleset")
        rules = _load(path)
    return rules if changes is None else rules.changed(changes)


def rules_for(model: type[RulesT], rules: Rules) -> RulesT:
    """Load a ruleset that must have this model."""
    usual = getattr(model, "GAME", DEFAULT_RULESET)
    loaded = load_rules(usual if rules is None else rules)
    if not isinstance(loaded, model):
        needed = "a game of stats and checks" if issubclass(model, Game) else usual
        raise InputError(
            f"{loaded.origin}: game: this ruleset is for {loaded.game or 'a game of your own'}, "
            f"and this command needs one for {needed}"
        )
    return loaded


def game_rules(rules: Rules) -> Game:
    return rules_for(Game, rules)


def _load(path: Path, extended_by: tuple[Path, ...] = ()) -> Ruleset:
    return _load_bundled(path) if path.is_relative_to(DATA) else _read(path, extended_by)


@cache
def _load_bundled(path: Path) -> Ruleset:
    return _read(path, ())


def _read(path: Path, extended_by: tuple[Path, ...]) -> Ruleset:
    table = read_toml(path)
    chain = (*extended_by, path)
    with at(label(path)):
        table = merged({"name": path.stem, "extends": None}, table)
        extends = table.pop("extends")
        with at("extends"):
            base_path = None if extends is None else _base_path(extends, chain)
    base = None if base_path is None else _load(base_path, chain)
    with at(label(path)):
        rules = _standalone(table) if base is None else base.extended(table)
    rules._path = path.resolve()
    return rules


def _base_path(extends: object, chain: tuple[Path, ...]) -> Path:
    if not isinstance(extends, str):
        raise InputError("expected one ruleset's name or path, in quotes")
    path = locate(extends.replace("\\", "/"), "ruleset", chain[-1].resolve().parent)
    if not path.is_file():
        raise InputError(f"there is no file {label(path)}")
    if any(path.samefile(earlier) for earlier in chain):
        raise InputError(f"a loop: {' -> '.join(file.name for file in (*chain, path))}")
    if len(chain) > MAX_EXTENDS:
        raise InputError(f"over the limit of {MAX_EXTENDS} files extending one another")
    return path


def _standalone(table: dict[str, Any]) -> Ruleset:
    models: dict[str, type[Ruleset]] = {
        extra.RULESET.GAME: extra.RULESET for extra in extensions("ruleset")
    }
    table = merged({"game": None}, table)
    if table["game"] is not None:
        with at("game"):
            game = pick(table["game"], models, "game")
        return models[game].standalone(table | {"game": game})
    if found(table, ("stats",)) is None:
        raise InputError(
            f'extends: missing. A variant starts with a line like extends = "{DEFAULT_RULESET}", '
            "and a game of your own lists its `stats`"
        )
    # A game of one's own may use any table that an extra adds to `Game`.
    return next(model for model in models.values() if issubclass(model, Game)).standalone(table)
