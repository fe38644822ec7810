"""The rolls that one crew may make in the generated adventure, and what comes of them."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeAlias

import numpy as np

from teladi_sim.balance.strength.generated.stock import Change, Listing, Stock
from teladi_sim.balance.strength.search.check_demand import CheckDemand, Odds
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Scope
from teladi_sim.game.check import Check, Outcome
from teladi_sim.inputs.errors import at

Amounts: TypeAlias = tuple[tuple[float, tuple[tuple[str, int], ...]], ...]
"""Each thing that an outcome's effect may come to, after its chance."""
NO_EFFECT: Amounts = ((1, ()),)


@dataclass(eq=False)
class Falls:
    """How a roll can go. A result is what the crew sees of it: a worth and an effect."""

    results: tuple[tuple[float, Amounts], ...]
    chances: Array
    """By difficulty and result."""

    @classmethod
    def of(cls, demand: CheckDemand, odds: Odds, scope: Scope) -> "Falls":
        results: Listing[tuple[float, Amounts]] = Listing()
        ways = [
            (row, results[demand.worths[outcome].item(), amounts], chance)
            for row, outcome, amounts, chance in _ways(demand, odds, scope)
            if chance
        ]
        chances = np.zeros((len(demand.spread), len(results)))
        for row, result, chance in ways:
            chances[row, result] += chance
        return cls(tuple(results), chances.round(14))  # so that rolls which are alike are equal

    @cached_property
    def has_effects(self) -> bool:
        return any(amounts != NO_EFFECT for _, amounts in self.results)


class Rolls:
    """Numbers each roll, each result and each change of the stock as it is first met."""

    def __init__(self, stock: Stock) -> None:
        self._stock, self._count = stock, 0
        self.changes: Listing[Change] = Listing({stock.change((), 0): 0})
        self._results: Listing[tuple[float, tuple[tuple[float, int], ...]]] = Listing()
        self._results_of: dict[Hashable, list[int]] = {}
        self._numbers: dict[tuple[Falls, int], Array] = {}

    def numbers(self, falls: Falls, seat: int) -> Array:
        """By difficulty. A roll that has no effect is the same whoever makes it."""
        seat *= falls.has_effects
        if (falls, seat) not in self._numbers:
            self._numbers[falls, seat] = self._count + np.arange(len(falls.chances))
            self._count += len(falls.chances)
            if (key := (falls.results, seat)) not in self._results_of:
                self._results_of[key] = [self._result(*one, seat) for one in falls.results]
        return self._numbers[falls, seat]

    def tables(self) -> tuple[Array, Array, Array]:
        """Chances by roll and result, each result's worth, and chances by result and change."""
        worths = np.array([worth for worth, _ in self._results])
        effects = np.zeros((len(worths), len(self.changes)))
        for row, (_, spread) in zip(effects, self._results, strict=True):
            for chance, change in spread:
                row[change] += chance
        best_first = np.argsort(-worths, kind="stable")  # so that one lot is as lucky for any crew
        placed = np.eye(len(worths))[:, best_first]
        rolls = [one.chances @ placed[self._results_of[one.results, n]] for one, n in self._numbers]
        return np.concatenate(rolls), worths[best_first], effects[best_first]

    def _result(self, worth: float, amounts: Amounts, seat: int) -> int:
        effects = ((n, self.changes[self._stock.change(one, seat)]) for n, one in amounts)
        return self._results[worth, tuple(effects)]


def read_by_effects(check: Check) -> frozenset[str]:
    return frozenset().union(*(a.names for outcome in check.outcomes for _, a in outcome.effect))


def _ways(
    demand: CheckDemand, odds: Odds, scope: Scope
) -> Iterator[tuple[int, int, Amounts, float]]:
    """Each difficulty's row with an outcome, an effect and their chance."""
    check, (made,) = demand.check, odds.attempts
    if not read_by_effects(check) & {*check.readable}:
        effects = [_amounts(check, outcome, scope) for outcome in check.outcomes]
        for (row, outcome), chance in np.ndenumerate(odds.table[1:, 0].T):
            yield row, outcome, effects[outcome], chance
        return
    readers = [amount.formula for outcome in check.outcomes for _, amount in outcome.effect]
    for row, difficulty in enumerate(demand.among.values):
        for outcome, chance, dice in made.check.falls(made.value, difficulty, made.tries, readers):
            yield row, outcome, _amounts(check, check.outcomes[outcome], {**scope, **dice}), chance


def _amounts(check: Check, outcome: Outcome, scope: Scope) -> Amounts:
    if not outcome.effect:
        return NO_EFFECT
    with at(check.place):
        spreads = [
            [(np.asarray(chance).item(), (name, n.item())) for chance, n in amount.spread(scope)]
            for name, amount in outcome.effect
        ]
    return tuple(
        (math.prod(chance for chance, _ in parts), tuple(change for _, change in parts))
        for parts in product(*spreads)
    )
