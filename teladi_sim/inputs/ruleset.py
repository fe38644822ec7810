"""What every game's ruleset has: a name, a record of what is assumed, and a way to vary it."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import PrivateAttr

from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.files import is_bundled
from teladi_sim.inputs.model import Model, Name, Text, validate
from teladi_sim.inputs.names import fold, pick
from teladi_sim.inputs.numbers import as_list
from teladi_sim.inputs.tables import (
    Edit,
    Key,
    Table,
    edits,
    found,
    in_words,
    join_key,
    leaves,
    merged,
    nested,
    spelled,
    split_key,
    without,
)

SET_BY_A_VARIANT = "Set by a variant."
_ABOUT_THE_FILE = ("name", "game", "assumed", "errata")
_SINCE_DIALECTS = ("abilities", "checks", "resources", "check.outcomes", "check.let")


class Assumption(str):
    """An assumed key, which can also say in `words` what was assumed."""

    __slots__ = ("words",)
    words: str


class Ruleset(Model):
    """A game's numbers and readings. It never changes: `changed` returns a new one."""

    GAME: ClassVar[str]
    """The value of `game` in its files, and the name of its bundled ruleset."""

    name: Name
    game: Name | None = None
    """None for a game of one's own."""
    dialect: Literal["roll20", "foundry"] | None = None
    assumed: dict[Text, Text] = {}
    """Why each key that the game's text does not give has its value."""
    errata: list[Text] = []

    _base: Self | None = PrivateAttr(None)
    _path: Path | None = PrivateAttr(None)

    def __repr__(self) -> str:
        return f"<ruleset {self.name!r}>"

    __str__ = __repr__

    @property
    def base(self) -> Self | None:
        """The ruleset that this one is a variant of."""
        return self._base

    @property
    def path(self) -> Path | None:
        """The file that it was loaded from. None once it has been changed."""
        return self._path

    @property
    def origin(self) -> str:
        """The bundled name or the file's name that it came from, before any changes."""
        if self.path is None:
            return self.base.origin if self.base else self.name
        return self.path.stem if is_bundled(self.path) else self.path.name

    @classmethod
    def standalone(cls, table: Table) -> Self:
        """The ruleset of a file that extends nothing. Defaults that it leaves to us are assumed."""
        rules = validate(cls, table, dialect=_dialect(table))
        supplied = {
            key: reason
            for key, reason in rules.supplied().items()
            if found(table, split_key(key)) is None and not rules.assumed_among(key)
        }
        return rules.model_copy(update={"assumed": rules.assumed | supplied})

    def supplied(self) -> Mapping[str, str]:
        """The keys whose defaults are our own guesses, each in words."""
        return {}

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A variant with these dotted keys set: `{"check.ties": "succeed"}`."""
        if not isinstance(changes, Mapping):
            raise InputError("changes: expected values by dotted key, in a mapping")
        variant: Table = {}
        for key, value in changes.items():
            variant = merged(variant, nested(split_key(key), value))
        return self.extended(variant) if variant else self

    def extended(self, variant: Mapping[str, Any]) -> Self:
        """Apply a variant's table: first what it lists under `remove`, then the rest."""
        changes = merged({"remove": [], "sourced": []}, variant)
        sourced = changes.pop("sourced")
        table = self.as_table()
        with at("remove"):
            for key in as_list(changes.pop("remove")):
                table = without(table, split_key(str(key)))
        table = merged(table, changes)
        if fold(str(table.get("game"))) != fold(str(self.game)):
            raise InputError("game: a variant is for the same game as the ruleset that it extends")
        rules = validate(type(self), table | {"game": self.game}, dialect=_dialect(table))
        assumed = self._assumed_in(rules, leaves(changes, ()), as_list(sourced))
        rules = rules.model_copy(update={"assumed": assumed})
        rules._base = self
        return rules

    def _assumed_in(
        self, variant: Self, written: list[Key], sourced: list[object]
    ) -> dict[str, str]:
        """What a variant inherits, sets or explains, less what it calls sourced."""
        edited = {join_key(edit.key): SET_BY_A_VARIANT for edit in variant.edits_from(self)}
        before, after = self.as_table(), variant.as_table()

        def is_all_among(key: Key, parents: list[Key]) -> bool:
            return all(
                any(_is_under(one, by) for by in parents) for one in leaves(found(after, key), key)
            )

        # An inherited reason was for the old values.
        outdated = {
            dotted: SET_BY_A_VARIANT
            for dotted in self.assumed
            if found(after, key := split_key(dotted)) != found(before, key)
            and is_all_among(key, written)
        }
        assumed = edited | self.assumed | edited | outdated

        def respelled(key: str) -> str:
            known = key in assumed  # though its value may have been removed
            return key if known else join_key(spelled(after, split_key(key)))

        with at("assumed"):
            assumed |= {
                respelled(key): reason
                for key, reason in variant.assumed.items()
                if reason != self.assumed.get(key)
            }
        with at("sourced"):
            given = [split_key(respelled(str(key))) for key in sourced]

        def stands(key: Key) -> bool:
            """Whether any value under it is still there, and still not called sourced."""
            is_unset = found(after, key) is None and found(before, key) is None
            return is_unset or not is_all_among(key, given)

        return {key: reason for key, reason in assumed.items() if stands(split_key(key))}

    def edits_from(self, other: "Ruleset") -> list[Edit]:
        """The values that differ from those of `other`."""
        return [
            edit
            for edit in edits(other.as_table(), self.as_table())
            if edit.key[0] not in _ABOUT_THE_FILE
        ]

    def assumed_among(self, *keys: str) -> tuple[Assumption, ...]:
        """The assumed keys at, above or below these: what a result that reads them rests on."""
        read = [split_key(key) for key in keys]
        return tuple(one for key, one in self._assumptions.items() if overlaps(key, read))

    @cached_property
    def _assumptions(self) -> dict[Key, Assumption]:
        table, assumptions = self.as_table(), {}
        for dotted, reason in self.assumed.items():
            key = split_key(dotted)
            one = assumptions[key] = Assumption(dotted)
            is_explained = reason != SET_BY_A_VARIANT
            one.words = reason if is_explained else f"A variant sets {in_words(key, table)}."
        return assumptions


def _dialect(table: Table) -> str | None:
    """A file that 0.1.0 could open keeps the meaning that its dice had then."""
    if (named := found(table, ("dialect",))) is not None:
        with at("dialect"):
            return pick(named, ("roll20", "foundry"), "dialect")
    is_newer = any(found(table, split_key(key)) for key in _SINCE_DIALECTS)
    return "0.1.0" if table.get("game") and not is_newer else None


def overlaps(key: Key, others: Iterable[Key]) -> bool:
    """Whether the key is at, above or below any of the others."""
    return any(_is_under(key, other) or _is_under(other, key) for other in others)


def _is_under(key: Key, parent: Key) -> bool:
    return _folded(key)[: len(parent)] == _folded(parent)


@lru_cache(maxsize=4096)
def _folded(key: Key) -> Key:
    return tuple(map(fold, key))
