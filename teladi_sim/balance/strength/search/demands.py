"""What an adventure demands of a crew, and a crew's odds of meeting each demand."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from teladi_sim.balance.strength.search.roster import Crew, Member, Roster
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Scope, identifier
from teladi_sim.game.ability import Ability
from teladi_sim.inputs.tables import Table

Supplies: TypeAlias = Sequence[Scope] | None
"""The resources as each member's abilities read them. None is as an adventure begins."""


class Memo(dict[Any, Any]):
    """What has been worked out so far. It stays behind when its owner is sent to a cluster."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()


class Difficulties(NamedTuple):
    values: tuple[Fraction, ...] = (Fraction(0),)
    chances: tuple[float, ...] = (1.0,)

    def thinned(self, most: int) -> "Difficulties":
        """Of too many, each run of neighbours is stood for by its middle one."""
        run = math.ceil(len(self.values) / most)
        # A run of 2 or 5 would keep only some of the last digits.
        while math.gcd(run, 10) > 1:
            run += 1
        firsts = np.arange(0, len(self.values), run)
        middles = (firsts + np.append(firsts[1:], len(self.values)) - 1) // 2
        chances = np.add.reduceat(self.chances, firsts)
        return Difficulties(tuple(self.values[n] for n in middles), tuple(chances.tolist()))


NO_DIFFICULTY = Difficulties()


class Frame(NamedTuple):
    """What the generated adventure gives a demand to write its events with."""

    difficulty: str
    """A formula for the one that was drawn."""
    scratch: str
    """A resource that stands at 0, unless a difficulty was drawn, and is cleared afterwards."""
    ending: Callable[[float | str], Table]
    """Turns a worth, or a formula for one, into an outcome that ends the event."""


class Kit(NamedTuple):
    """The free abilities of a build that bear on one demand."""

    abilities: tuple[Ability, ...]
    builds: list[int]
    stats: tuple[int, ...]
    """The owner's other stats that their formulas read."""
    reads: frozenset[str]
    reads_this_stat: bool
    helps_others: bool
    takes_over: bool


@dataclass(eq=False, kw_only=True)
class Demand(ABC):
    """One sort of event, which turns on one stat. An extra adds its own in `mix.py`."""

    roster: Roster
    stat: str
    weight: float
    """How often it comes up."""
    worths: Array
    """Of each outcome: 1 for a success, and 0 for a failure."""
    who: int | None = None
    """The seat that it falls on, if the adventure names one."""
    among: Difficulties = NO_DIFFICULTY

    def __post_init__(self) -> None:
        self.column = self.roster.stats.index(self.stat)
        self._signatures, self._met, self._curves = Memo(), Memo(), Memo()

    @abstractmethod
    def bears(self, ability: Ability) -> bool:
        """Whether the ability can matter here."""

    @abstractmethod
    def chances(self, crew: Crew, varied: int | None = None, supplies: Supplies = None) -> Array:
        """By value and outcome, with nothing spent.

        The member in seat `varied` takes each value of `roster.grid`. With none, there is one row.
        """

    @abstractmethod
    def rolls(self, crew: Crew) -> Array:
        """Each member's share of its rolls."""

    @abstractmethod
    def events(self, name: str, frame: Frame) -> list[Table]:
        """As an adventure's file would hold it, starting at the id `name`."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def is_exact(self) -> bool:
        """False if its dice are past exact reach."""
        return True

    @cached_property
    def kits(self) -> list[Kit]:
        sharing: dict[tuple[Ability, ...], list[int]] = {}
        for build, abilities in enumerate(self.roster.abilities):
            bearing = tuple(one for one in abilities if self.bears(one) and not one.is_decision)
            sharing.setdefault(bearing, []).append(build)
        return [self._kit(*pair) for pair in sharing.items()]

    @cached_property
    def kit_of(self) -> Array:
        """Positions in `kits`, by build."""
        numbers = np.empty(len(self.roster.abilities), int)
        for number, kit in enumerate(self.kits):
            numbers[kit.builds] = number
        return numbers

    def _kit(self, abilities: tuple[Ability, ...], builds: list[int]) -> Kit:
        reads = frozenset().union(*(one.reads for one in abilities))
        named = enumerate(map(identifier, self.roster.stats))
        stats = tuple(n for n, name in named if name in reads and n != self.column)
        helps = any(one.helps != "self" for one in abilities)
        takes_over = any(one.takes_over for one in abilities)
        return Kit(abilities, builds, stats, reads, self._is_read(reads), helps, takes_over)

    def _is_read(self, names: frozenset[str]) -> bool:
        return bool({"stat", identifier(self.stat)} & names)

    def signature(self, member: Member) -> tuple[int, ...]:
        """All that matters here of a member: their value, their kit, and the stats it reads."""
        if (known := self._signatures.get(member)) is None:
            kit = int(self.kit_of[member.build])
            read = (member.values[stat] for stat in self.kits[kit].stats)
            known = self._signatures[member] = (member.values[self.column], kit, *read)
        return known

    def _key(self, members: Crew) -> tuple[tuple[int, ...], ...]:
        signatures = map(self.signature, members)
        return tuple(sorted(signatures) if self.is_even_handed else signatures)

    @property
    def is_even_handed(self) -> bool:
        """Whether it is the same to it who sits where."""
        return self.who is None

    def met_by(self, crew: Crew) -> Array:
        """The chance of each outcome."""
        if (key := self._key(crew)) not in self._met:
            self._met[key] = self.chances(crew)[0]
        return self._met[key]

    def curves(self, others: Crew, seat: int) -> Array:
        """With a newcomer in this seat: chances by their kit, their value and the outcome."""
        if (key := (self._key(others), self.is_even_handed or seat + 2)) not in self._curves:
            crews = ((*others[:seat], one, *others[seat:]) for one in self._examples)
            self._curves[key] = np.array([self.chances(crew, seat) for crew in crews])
        return self._curves[key]

    @cached_property
    def _examples(self) -> list[Member]:
        """Someone with each kit. Only nobody may have the last, which no search then asks for."""
        known = len(self.roster.builds)
        return [self.roster.specialist(k.builds[0]) for k in self.kits if k.builds[0] < known]


def drawn(name: str, ways: dict[str, float]) -> Table:
    """An event that goes on to one of several, by their weights."""
    table = [{"weight": weight, "next": way} for way, weight in ways.items() if weight]
    return {"id": name, "kind": "encounter", "table": table}
