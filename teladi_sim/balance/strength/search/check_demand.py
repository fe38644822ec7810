"""A check as a demand: who rolls it, and their odds with the whole crew's abilities."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from teladi_sim.balance.strength.search.demands import (
    Demand,
    Frame,
    Memo,
    Supplies,
    drawn,
)
from teladi_sim.balance.strength.search.roster import UNIT, Crew
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.rational import Rational
from teladi_sim.game.ability import Ability
from teladi_sim.game.attempt import Aid, Attempt, attempt, merits
from teladi_sim.game.check import Check
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.tables import Table

_DIGITS = 10**5  # each merit is told apart to this many parts, and three of them fit in a float


class Odds(NamedTuple):
    """One member's check, at each of several values."""

    attempts: list[Attempt]
    table: Array
    """By value and difficulty: first a rank, higher for who should roll, and then each outcome."""


@dataclass(eq=False, kw_only=True)
class RolledDemand(Demand):
    """One that members meet with the game's dice."""

    check_name: str | None = None
    tags: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check = self.roster.rules.check_named(self.check_name)
        self.spread = np.array(self.among.chances)
        self._odds, self._rows = Memo(), Memo()

    @property
    def is_exact(self) -> bool:
        return self.check.is_exact(Fraction(self.roster.grid[-1], UNIT), self.among.values[-1])

    def bears(self, ability: Ability) -> bool:
        return ability.suits(self.stat, self.tags)

    def odds(self, crew: Crew, varied: int | None = None, supplies: Supplies = None) -> list[Odds]:
        """For each seat, with every free ability in the crew."""
        seats = range(len(crew))
        return [self.odds_of(seat, crew, supplies, is_varied=seat == varied) for seat in seats]

    def odds_of(
        self,
        seat: int,
        crew: Crew,
        supplies: Supplies,
        spent: Sequence[Aid] = (),
        *,
        is_varied: bool = False,
    ) -> Odds:
        """Kept under all that bears on them, which many crews have in common."""
        key = [self._brought(crew, seat, supplies)]
        for helper, member in enumerate(crew) if self._has_helpers else ():
            theirs, kit, *_ = self.signature(member)
            if helper != seat and self.kits[kit].helps_others:
                is_before = helper < seat  # since the first listed dice count
                read = self.kits[kit].reads_this_stat and (theirs,)
                key.append((is_before, read, self._brought(crew, helper, supplies)))
        for owner, ability in spent:
            assert supplies
            scope = ability.reads and (crew[owner], *supplies[owner].values())
            key.append((ability, owner == seat, scope))
        value = None if is_varied else crew[seat].values[self.column]
        if (known := self._rows.get((value, *key))) is None:
            row = self._row(tuple(key), value, crew, seat, supplies, spent)
            known = self._rows.setdefault((value, *key), row)
        return known

    def _brought(self, crew: Crew, seat: int, supplies: Supplies) -> Hashable:
        """A member's kit, and the other stats and the resources that it reads."""
        own = self.signature(crew[seat])[1:]
        reads = self.kits[own[0]].reads
        if not (supplies and reads):
            return own
        return own, *(amount for name, amount in supplies[seat].items() if name in reads)

    @cached_property
    def _has_helpers(self) -> bool:
        return any(kit.helps_others for kit in self.kits)

    def _row(self, key: Hashable, value: int | None, *roll: Any) -> Odds:
        """Worked out for the whole grid at once, which costs little more than one value does."""
        grid = self.roster.grid
        if key not in self._odds:
            try:
                self._odds[key] = self._worked_out(grid, *roll)
            except InputError:  # perhaps at a value that nobody with these abilities can have
                self._odds[key] = None
        if (odds := self._odds[key]) is None and value is None:
            return Odds([], np.hstack([self._or_failing(one, *roll) for one in grid]))
        if value is None:
            return odds
        if odds is None or value not in grid:
            return self._worked_out((value,), *roll)
        at = slice(grid.index(value), grid.index(value) + 1)
        return Odds(odds.attempts[at], np.ascontiguousarray(odds.table[:, at]))

    def _or_failing(self, value: int, *roll: Any) -> Array:
        try:
            return self._worked_out((value,), *roll).table
        except InputError:
            table = np.zeros((1 + len(self.check.outcomes), 1, len(self.spread)))
            table[-1] = 1
            return table

    def _worked_out(
        self,
        values: tuple[int, ...],
        crew: Crew,
        seat: int,
        supplies: Supplies,
        spent: Sequence[Aid],
    ) -> Odds:
        characters = [self.roster.character(member) for member in crew]
        scopes = supplies or [self.roster.rules.supplies_at_start] * len(crew)

        def made_at(value: Fraction) -> Attempt:
            characters[seat].stats[self.stat] = value  # type: ignore[index]
            return attempt(self.check, characters, seat, self.stat, self.tags, scopes, spent)

        stats = _fractions(values)
        own = [*self.kits[self.kit_of[crew[seat].build]].abilities, *(a.ability for a in spent)]
        if any(self._is_read(one.reads) for one in own):
            attempts = [made_at(stat) for stat in stats]
        else:
            check, bonus, tries = made_at(Fraction(0))
            attempts = [Attempt(check, stat + bonus, tries) for stat in stats]
            return Odds(attempts, _table(check, values, bonus, tries, self.among.values))
        rows = (
            _table(made.check, values, made.value - stat, made.tries, self.among.values)[:, place]
            for place, (made, stat) in enumerate(zip(attempts, stats, strict=True))
        )
        return Odds(attempts, np.stack(list(rows), axis=1))


@dataclass(eq=False, kw_only=True)
class CheckDemand(RolledDemand):
    """One member rolls it. Only here do limited abilities and the outcomes' effects apply."""

    personal: float = 0
    """The share that falls on a random member."""
    falls: Memo = field(default_factory=Memo, init=False)

    def falls_on(self, crew: Crew) -> list[tuple[float, list[int]]]:
        """Each group that the check may be open to, with its chance."""
        seats = list(range(len(crew)))
        stand_ins = [n for n in seats if self.kits[self.signature(crew[n])[1]].takes_over]
        if self.who is not None:
            return [(1, [self.who, *stand_ins])]
        each = [(self.personal / len(crew), [*dict.fromkeys([n, *stand_ins])]) for n in seats]
        return [(chance, group) for chance, group in [(1 - self.personal, seats), *each] if chance]

    def chances(self, crew: Crew, varied: int | None = None, supplies: Supplies = None) -> Array:
        tables = [odds.table for odds in self.odds(crew, varied, supplies)]
        total: Array = np.zeros(1)
        for chance, group in self.falls_on(crew):
            best = reduce(_better, sorted((tables[seat] for seat in group), key=np.size))
            total = total + chance * (best[1:] @ self.spread)
        values = 1 if varied is None else len(self.roster.grid)
        return np.broadcast_to(total.T, (values, len(total)))

    def rolls(self, crew: Crew) -> Array:
        ranks = np.array([odds.table[0, 0] for odds in self.odds(crew)])
        values = np.array([member.values[self.column] for member in crew])
        shares = np.zeros(len(crew))
        for chance, group in self.falls_on(crew):
            # At equal odds, as when anyone is sure to succeed, the higher stat steps forward.
            keen = np.where(ranks[group] == ranks[group].max(axis=0), values[group, None], -np.inf)
            leads = keen == keen.max(axis=0)
            np.add.at(shares, group, chance * (leads / leads.sum(axis=0)) @ self.spread)
        return shares

    @property
    def title(self) -> str:
        return ", ".join([f"{self.stat} {self.check_name or 'check'}", *self.tags])

    def events(self, name: str, frame: Frame) -> list[Table]:
        event: Table = {"kind": "check", "stat": self.stat, "tags": list(self.tags)}
        event |= {"check": self.check_name} if self.check_name else {}
        event |= {"difficulty": frame.difficulty} if self.check.takes_difficulty else {}
        event |= dict(zip(self.check.names, map(frame.ending, self.worths.tolist()), strict=True))
        best, anyone = f"{name}, by the best member", f"{name}, by a random member"
        ways = {best: 1 - self.personal, anyone: self.personal}
        rolled = [event | {"id": best}, event | {"id": anyone, "rolled_by": "random"}]
        return [drawn(name, ways), *(one for one in rolled if ways[one["id"]])]


@lru_cache(maxsize=64)
def _fractions(values: tuple[int, ...]) -> list[Fraction]:
    return [Fraction(value, UNIT) for value in values]


@lru_cache(maxsize=512)
def _table(
    check: Check, values: tuple[int, ...], bonus: Fraction, tries: int, among: tuple[Fraction, ...]
) -> Array:
    stats = Rational.of(np.array(values)[:, None]) / UNIT + bonus
    chances = check.chances(stats, Rational.of(list(among)), tries)
    rank = np.zeros(chances.shape[:-1])
    for merit in merits(check):
        scaled = (merit - merit.min()) / (np.ptp(merit) or 1)
        rank = rank * (_DIGITS + 1) + (chances @ scaled * _DIGITS + 1e-6).round()
    return np.concatenate([rank[None], np.moveaxis(chances, -1, 0)])


def _better(first: Array, second: Array) -> Array:
    return np.where(first[0] >= second[0], first, second)
