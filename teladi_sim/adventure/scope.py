"""What the names in an adventure's formulas stand for, in a table of states."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from teladi_sim.adventure.money import packed
from teladi_sim.adventure.states import CREDITS, Column, States
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Formula, Pool, identifier
from teladi_sim.game.resources import Resource
from teladi_sim.inputs.errors import InputError, at


@dataclass(frozen=True, eq=False)
class Names:
    """The resources of one playing, and the members who may each have their own."""

    resources: Mapping[str, Resource]
    members: Sequence[str]

    def columns(self, name: str, owner: str | None = None) -> list[Column]:
        """A resource's one column. If every member has their own: the owner's, or else all."""
        return (
            [Column("resource", name, owner)]
            if owner and self.resources[name].each
            else self._columns[name]
        )

    @cached_property
    def _columns(self) -> dict[str, list[Column]]:
        return {
            name: [
                Column("resource", name, one) for one in (self.members if resource.each else [""])
            ]
            for name, resource in self.resources.items()
        }

    @cached_property
    def bounds(self) -> dict[str, tuple[Any, ...]]:
        """Of the resources that have a `max`, as numbers of the type that will hold them."""
        capped = {name: one for name, one in self.resources.items() if one.max is not None}
        return {name: tuple(packed([one.min, one.max or 0])) for name, one in capped.items()}

    @cached_property
    def by_identifier(self) -> dict[str, str]:
        return {identifier(name): name for name in self.resources}

    @property
    def known(self) -> list[str]:
        return ["credits", *self.by_identifier]

    @property
    def pools(self) -> list[str]:
        return [key for key, name in self.by_identifier.items() if self.resources[name].each]

    def read_by(self, identifiers: Iterable[str], owner: str | None = None) -> list[Column]:
        wanted = set(identifiers)
        names = (name for key, name in self.by_identifier.items() if key in wanted)
        found = [column for name in names for column in self.columns(name, owner)]
        return [CREDITS, *found] if "credits" in wanted else found

    def scope(self, states: States, owner: str | None = None) -> Mapping[str, Any]:
        return _Scope(self, states, owner)

    def reading(self, key: str, formula: Formula, *also: str) -> "Reading":
        with at(key):
            formula.require_known([*self.known, *also], self.pools)
        return Reading(self, key, formula)

    def condition(self, key: str, formula: Formula | None) -> "Reading | None":
        return self.reading(key, formula) if formula else None

    def facts(self, states: States) -> dict[str, Array]:
        """The account and the resources, as results name them."""
        columns = [column for name in self.resources for column in self.columns(name)]
        named = {f"{c.name} ({c.owner})" if c.owner else c.name: states[c] for c in columns}
        return {"credits": states[CREDITS], **named}


@dataclass(eq=False, slots=True)
class _Scope(Mapping[str, Any]):
    names: Names
    states: States
    owner: str | None

    def __getitem__(self, key: str) -> Any:
        if key == "credits":
            return self.states[CREDITS]
        columns = self.names.columns(self.names.by_identifier[key], self.owner)
        if columns[0].owner and not self.owner:
            return Pool.of(self.states[column] for column in columns)
        return self.states[columns[0]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names.known)

    def __len__(self) -> int:
        return len(self.names.known)


@dataclass(frozen=True, eq=False)
class Reading:
    """A formula of the state, with the key that a message about it names."""

    names: Names
    key: str
    formula: Formula

    @property
    def columns(self) -> list[Column]:
        return self.names.read_by(self.formula.names)

    def __call__(self, states: States) -> Array | np.bool_:
        """Where it holds."""
        try:
            return self.formula.holds(self.names.scope(states))
        except InputError as error:
            raise InputError(f"{self.key}: {error}") from None
