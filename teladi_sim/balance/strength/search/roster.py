"""Every character that a game allows, as whole numbers that a search can work on."""

import copy
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.rational import fraction
from teladi_sim.game.ability import Ability
from teladi_sim.game.character import Build, Character, all_builds, modifiers, speciality
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.numbers import PLACES
from teladi_sim.results import units

UNIT = 10**PLACES
"""A file's numbers have no more decimals than this allows, so a stat times this is whole."""
MOST_STEPS = 50
"""Experience that comes in more steps than this is spent in coarser ones."""
NOBODY = -1
"""The build of a character with no faction and no role."""


class Member(NamedTuple):
    build: int
    """A position in `Roster.builds`."""
    values: tuple[int, ...]
    """Final stats, times `UNIT`, in the order of `Roster.stats`."""


Crew: TypeAlias = tuple[Member, ...]


def with_member(crew: Crew, seat: int, member: Member) -> Crew:
    """In place of whoever has that seat."""
    return (*crew[:seat], member, *crew[seat + 1 :])


class Roster:
    """Stats and builds are sorted by what they are, never by name or by place in the file.

    A search breaks ties by position, so this is what keeps names and order out of every figure.
    `calls` is how often each stat is called on.
    """

    def __init__(self, rules: Game, calls: Mapping[str, float]) -> None:
        self.rules = rules
        builds = all_builds(rules)
        starts = starting_stats(rules)
        abilities = [self.unnamed(rules.abilities_of(*build)) for build in builds]

        def nature(column: int) -> object:
            stat = rules.stats[column]
            bearing = ([_nature(one) for one in own if one.stat == stat] for own in abilities)
            rows = zip(starts[:, column].tolist(), np.sort(starts).tolist(), bearing, strict=True)
            return calls.get(stat, 0), sorted(rows)

        columns = sorted(range(len(rules.stats)), key=nature)  # type: ignore[arg-type]
        self.stats = [rules.stats[column] for column in columns]
        place = {stat: number for number, stat in enumerate(self.stats)}
        rows = sorted(
            range(len(builds)),
            key=lambda row: (
                # At equal odds the first listed rolls, which frees a helper to help.
                sum(one.helps == "others" for one in abilities[row]),
                sorted((place.get(one.stat or "", -1), _nature(one)) for one in abilities[row]),
                starts[row, columns].tolist(),
            ),
        )
        self.builds = [builds[row] for row in rows]
        self.starts: Array = starts[np.ix_(rows, columns)]
        self._own([rules.abilities_of(*build) for build in (*self.builds, Build())])
        self.cap = whole(rules.creation.cap)
        self.step, self.steps = _steps(rules)

    @staticmethod
    def unnamed(abilities: Iterable[Ability]) -> tuple[Ability, ...]:
        return tuple(replace(ability, name="") for ability in abilities)

    def _own(self, owned: list[tuple[Ability, ...]]) -> None:
        self._owned = owned
        self.abilities = [self.unnamed(abilities) for abilities in owned]
        """By build, with `NOBODY` last. They have no names, so those that do the same are equal."""
        firsts: dict[tuple[Ability, ...], int] = {}
        self._alike = [firsts.setdefault(own, n) for n, own in enumerate(self.abilities)]

    def in_effect(self, crew: Crew) -> Crew:
        """The same for all crews that have these stats and abilities, whatever their builds."""
        return tuple(Member(self._alike[build], values) for build, values in crew)

    @cached_property
    def reach(self) -> Array:
        """Final values, by stat, steps of experience spent on it, and build."""
        spent = np.arange(self.steps + 1)[:, None] * self.step
        return np.minimum(self.starts.T[:, None] + spent, self.cap)

    @cached_property
    def grid(self) -> tuple[int, ...]:
        """Every value that some stat can have."""
        return tuple(np.unique(self.reach).tolist())

    @cached_property
    def places(self) -> Array:
        """`reach`, as positions in `grid`."""
        return np.searchsorted(self.grid, self.reach)

    @cached_property
    def specialities(self) -> Array:
        """Whether a build's role is about a stat, by stat and build."""
        own = {role: speciality(self.rules, role) for role in self.rules.roles}
        return np.array([[own.get(b.role or "") == s for b in self.builds] for s in self.stats])

    def having(self, kind: str, name: str) -> frozenset[int]:
        """The builds with this faction or role."""
        return frozenset(n for n, build in enumerate(self.builds) if getattr(build, kind) == name)

    def member(self, build: int, spent: Array) -> Member:
        """`spent` is in steps, by stat."""
        values = np.minimum(self.starts[build] + spent * self.step, self.cap)
        return Member(build, tuple(values.tolist()))

    def spent(self, member: Member) -> Array:
        """The fewest steps that make this member, by stat."""
        return -(np.minimum(self.starts[member.build] - member.values, 0) // self.step)

    def specialist(self, build: int) -> Member:
        """All in on what the build starts best at."""
        best = np.arange(len(self.stats)) == self.starts[build].argmax()
        return self.member(build, best * self.steps)

    @cached_property
    def has_teamwork(self) -> bool:
        """Whether one member's abilities can change another's odds."""
        return any(one.helps != "self" for abilities in self.abilities for one in abilities)

    def hardest_to_solve(self, seats: int) -> Crew:
        """The crew with most to decide."""

        def burden(build: int) -> int:
            return math.prod(
                (one.uses or 1) + 1 for one in self.abilities[build] if one.is_decision
            )

        return (self.specialist(max(range(len(self.builds)), key=burden)),) * seats

    def in_own_stats(self, members: Iterable[Member]) -> int:
        """How much their roles' own stats come to, which settles a tie as a player would."""
        return sum(one.values[stat] for one in members for stat in self._own_stats[one.build])

    @cached_property
    def _own_stats(self) -> list[list[int]]:
        return [np.flatnonzero(column).tolist() for column in self.specialities.T]

    @property
    def count(self) -> int:
        """At most how many characters there are."""
        return len(self.builds) * math.comb(self.steps + len(self.stats) - 1, self.steps)

    def everyone(self) -> list[Member]:
        stats = len(self.stats)
        choices = combinations_with_replacement(range(stats), self.steps)
        ways = (np.bincount(np.array(choice, int), minlength=stats) for choice in choices)
        return sorted({self.member(b, spent) for spent in ways for b in range(len(self.builds))})

    def character(self, member: Member) -> Character:
        build = Build() if member.build == NOBODY else self.builds[member.build]
        values = dict(zip(self.stats, member.values, strict=True))
        stats = {stat: Fraction(values[stat], UNIT) for stat in self.rules.stats}
        return Character(build, stats, self._owned[member.build])

    def without(self, ability: Ability, builds: frozenset[int]) -> "Roster":
        """With one of the ruleset's abilities taken from these builds."""
        roster, lost = copy.copy(self), (ability.name, ability.keys)
        roster._own(
            [
                tuple(one for one in owned if (one.name, one.keys) != lost or build not in builds)
                for build, owned in enumerate(self._owned)
            ]
        )
        return roster

    def member_of(self, character: Character) -> Member:
        build = self.builds.index(character.build) if character.build in self.builds else NOBODY
        return Member(build, tuple(whole(character.stats[stat]) for stat in self.stats))

    def xp(self, member: Member) -> dict[str, float]:
        """How the member's experience is spent, the largest share first."""
        steps = dict(zip(self.stats, self.spent(member).tolist(), strict=True))
        order = sorted(self.rules.stats, key=lambda stat: -steps[stat])
        return {stat: steps[stat] * self.step / UNIT for stat in order if steps[stat]}

    def allocation(self, member: Member) -> str:
        """As `--xp` takes it."""
        return ", ".join(f"{stat}={units.number(n)}" for stat, n in self.xp(member).items())


def whole(value: float | Fraction) -> int:
    return round(fraction(value) * UNIT)


def modifier_rows(rules: Game, builds: list[Build]) -> Array:
    """What each build adds to each stat, times `UNIT`, in the ruleset's order of stats."""
    return np.array([[whole(n) for n in modifiers(rules, build).values()] for build in builds])


def faction_sums(rules: Game) -> Array:
    return modifier_rows(rules, [Build(name) for name in rules.factions]).sum(axis=1) / UNIT


def starting_stats(rules: Game) -> Array:
    """`modifier_rows` for `all_builds`."""
    factions = modifier_rows(rules, [Build(name) for name in rules.factions] or [Build()])
    roles = modifier_rows(rules, [Build(None, name) for name in rules.roles] or [Build()])
    return (factions[:, None] + roles).reshape(-1, len(rules.stats))


def _steps(rules: Game) -> tuple[int, int]:
    """The size of a step of experience, and how many of them there are."""
    step = whole(rules.creation.search_step)
    steps = whole(rules.creation.experience) // step
    least = max(math.ceil(steps / MOST_STEPS), 1)
    together = min(range(least, 2 * least), key=lambda size: steps % size)
    return step * together, steps // together


def _nature(ability: Ability) -> tuple[object, ...]:
    """What an ability does, leaving out every name in it."""
    amounts = (one.constant or 0 if one else 0 for one in (ability.bonus, ability.tries))
    present = map(bool, (ability.tag, ability.when, ability.bonus, ability.tries, ability.dice))
    costs = sorted(amount for _, amount in ability.cost)
    traits = (ability.helps, ability.reroll, ability.takes_over, ability.grants, ability.uses or 0)
    return (*traits, *present, *amounts, costs)
