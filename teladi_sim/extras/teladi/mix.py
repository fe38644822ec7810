"""Trades and boardings, as demands on a crew when fairness is measured."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from teladi_sim.balance.strength.search.check_demand import RolledDemand
from teladi_sim.balance.strength.search.demands import Demand, Difficulties, Frame, Supplies, drawn
from teladi_sim.balance.strength.search.roster import UNIT, Crew, Member, Roster
from teladi_sim.dice.exact import exact
from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Array
from teladi_sim.extras.teladi.boarding import MAX_ACTIONS
from teladi_sim.extras.teladi.negotiation import haggle, table_total
from teladi_sim.extras.teladi.ruleset import Negotiation, TeladiMix, TeladiRules
from teladi_sim.formulas.rational import Rational, fraction
from teladi_sim.game.ability import Ability
from teladi_sim.inputs.tables import Table

KEYS = ("negotiation", "boarding.stat")
"""What they add to the keys that the measure rests on."""

_PRICE = 10**6  # large enough for a rounded credit not to matter


def demands_of_mix(
    roster: Roster, mix: TeladiMix, seats: int, among: Difficulties
) -> Iterator[Demand]:
    rules = _teladi(roster)
    if rules.negotiation:
        yield Trade.of(roster, mix.trades)
    if rules.boarding:
        needed = rules.strength.boarding_successes * seats / rules.strength.crew_size
        yield Boarding.of(roster, mix.boardings, among, needed)


def demands_of_event(
    roster: Roster, event: Any, among: Difficulties, seat: int | None
) -> Iterator[Demand]:
    """For the cheap score alone, so a rough likeness will do."""
    if event.kind in ("trade", "personal-trade"):
        yield Trade.of(roster, 1, seat)
    elif event.kind == "boarding":
        yield Boarding.of(roster, 1, among, _teladi(roster).strength.boarding_successes)


@dataclass(eq=False, kw_only=True)
class Trade(Demand):
    """One purchase. A gain of `strength.trade_gain` is a success, and such a loss a failure."""

    deals: Mapping[tuple[int, bool], tuple[float, Array]]
    """By whole stat and whether there is a second roll: the mean gain, and each worth's chance."""

    @classmethod
    def of(cls, roster: Roster, weight: float, who: int | None = None) -> "Trade":
        rules = _teladi(roster)
        negotiation = rules.part("negotiation")
        wholes = _wholes(negotiation, (roster.grid[0], max(roster.grid[-1], roster.cap)))
        span = range(min(wholes[0], 0), wholes[1] + 1)
        worths, deals = _deals(negotiation, span, fraction(rules.strength.trade_gain))
        stat = negotiation.stat
        return cls(roster=roster, stat=stat, weight=weight, worths=worths, who=who, deals=deals)

    @property
    def title(self) -> str:
        return "a trade"

    @property
    def is_exact(self) -> bool:
        return exact(parse(self._negotiation.dice)) is not None

    @property
    def _negotiation(self) -> Negotiation:
        return self.roster.rules.part("negotiation")

    def bears(self, ability: Ability) -> bool:
        return "negotiations" in dict(ability.grants)

    def chances(self, crew: Crew, varied: int | None = None, supplies: Supplies = None) -> Array:
        seats = range(len(crew)) if self.who is None else [self.who]
        fixed = [self._deal(crew[seat]) for seat in seats if seat != varied]
        mean, chances = max(fixed, key=lambda deal: deal[0], default=(-math.inf, self.worths * 0))
        if varied not in seats:
            return np.tile(chances, (1 if varied is None else len(self.roster.grid), 1))
        assert varied is not None
        wholes, twice = _wholes(self._negotiation, self.roster.grid), self._twice(crew[varied])
        own = (self.deals[n, twice] for n in range(wholes[0], wholes[-1] + 1))
        rows = np.array([deal[1] if deal[0] > mean else chances for deal in own])
        return rows[np.subtract(wholes, wholes[0])]

    def rolls(self, crew: Crew) -> Array:
        means = np.array([self._deal(member)[0] for member in crew])
        leads = means == means.max() if self.who is None else np.arange(len(crew)) == self.who
        return leads / leads.sum()

    def events(self, name: str, frame: Frame) -> list[Table]:
        gain = f"100 * (credits - {frame.scratch} - {_PRICE}) / {_PRICE}"
        worth = f"max(1/2 + {gain} / {2 * _teladi(self.roster).strength.trade_gain}, 0)"
        loan = {frame.scratch: "credits", "credits": 2 * _PRICE}
        settled = frame.ending(worth) | {"credits": f"{frame.scratch} - credits"}
        return [
            {"id": name, "kind": "effect", "effect": loan},
            {
                "id": f"{name}, haggled",
                "kind": "trade",
                "buy": "Goods",
                "units": 1,
                "price": _PRICE,
            },
            {"id": f"{name}, settled", "kind": "effect", "effect": settled},
        ]

    def _twice(self, member: Member) -> bool:
        return bool(self.kits[self.signature(member)[1]].abilities)

    def _deal(self, member: Member) -> tuple[float, Array]:
        (total,) = _wholes(self._negotiation, (member.values[self.column],))
        return self.deals[max(total, min(self.deals)[0]), self._twice(member)]


@dataclass(eq=False, kw_only=True)
class Boarding(RolledDemand):
    """One round, which needs from 1 to `needed` successes of the party, each as often."""

    needed: float

    @classmethod
    def of(cls, roster: Roster, weight: float, among: Difficulties, needed: float) -> "Boarding":
        return cls(
            roster=roster,
            stat=roster.rules.part("boarding").stat,
            weight=weight,
            worths=np.array([1.0, 0.0]),
            among=among,
            needed=min(max(needed, 1), MAX_ACTIONS),
        )

    @property
    def title(self) -> str:
        return "a boarding"

    def bears(self, ability: Ability) -> bool:
        return "actions" in dict(ability.grants) or super().bears(ability)

    def chances(self, crew: Crew, varied: int | None = None, supplies: Supplies = None) -> Array:
        lands = [one.counts_as == "success" for one in self.check.outcomes]
        odds = self.odds(crew, varied, supplies)
        # By the successes still to come and the difficulty: the chance to win.
        wins = (np.arange(math.ceil(self.needed) + 1) / self.needed).clip(max=1)[:, None, None]
        for seat in sorted(range(len(crew)), key=lambda seat: seat == varied):
            hits, actions = odds[seat].table[1:][lands].sum(axis=0), self._actions(crew[seat])
            wins = wins[: actions + 1] if seat == varied else wins
            for _ in range(actions):
                wins = wins + hits * (np.concatenate([wins[1:], wins[-1:]]) - wins)
        won = wins[0] @ self.spread
        return np.stack([won, 1 - won], axis=-1)

    def rolls(self, crew: Crew) -> Array:
        return np.full(len(crew), 1 / len(crew))

    def events(self, name: str, frame: Frame) -> list[Table]:
        needs = {f"{name}, needing {n}": n for n in range(1, math.ceil(self.needed) + 1)}
        event: Table = {"kind": "boarding", "rounds": 1, "enemy_hits": 0, "hits": 0}
        event |= {"difficulty": frame.difficulty} if self.check.takes_difficulty else {}
        event |= {"success": frame.ending(1), "failure": frame.ending(0)}
        return [
            drawn(name, {way: min(self.needed + 1 - n, 1) for way, n in needs.items()}),
            *(event | {"id": way, "progress": n} for way, n in needs.items()),
        ]

    def _actions(self, member: Member) -> int:
        kit = self.kits[self.signature(member)[1]]
        return max((dict(one.grants).get("actions", 1) for one in kit.abilities), default=1)


def _teladi(roster: Roster) -> TeladiRules:
    assert isinstance(roster.rules, TeladiRules)
    return roster.rules


@lru_cache(maxsize=1024)
def _wholes(negotiation: Negotiation, values: tuple[int, ...]) -> list[int]:
    """Values that round to the same whole number negotiate alike."""
    return table_total(negotiation, 0, Rational.of(np.array(values)) / UNIT).tolist()


@lru_cache(maxsize=32)
def _deals(
    negotiation: Negotiation, values: range, success: Fraction
) -> tuple[Array, dict[tuple[int, bool], tuple[float, Array]]]:
    haggles = {
        (value, twice): haggle(negotiation, Fraction(value), twice=twice, side="buy")
        for value in values
        for twice in (False, True)
    }

    def worth(gain: Fraction) -> float:
        return max(math.ceil(50 + 50 * gain / success), 0) / 100  # as a d100 rounds it

    worths = np.unique([0.5, *(worth(gain) for one in haggles.values() for gain in one.gains)])
    deals = {}
    for key, one in haggles.items():
        places = np.searchsorted(worths, [worth(gain * (one.mean > 0)) for gain in one.gains])
        deals[key] = one.mean, np.bincount(places, one.chances, len(worths))
    return worths, deals
