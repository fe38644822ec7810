"""What a crew has left in the generated adventure: resources, and uses of its abilities."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from teladi_sim.adventure.index import distinct
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Pool, identifier
from teladi_sim.game.attempt import Aid
from teladi_sim.game.resources import CREDITS
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import at

FREE = 0
"""The payment of nothing."""
DEEP_PURSE = 10**8
_PURCHASES = 3
_UNBOUNDED = 2**60

Change: TypeAlias = tuple[int, ...]
T = TypeVar("T", bound=Hashable)


class Listing(dict[T, int], Generic[T]):
    """Numbers things as they are first looked up."""

    def __missing__(self, key: T) -> int:
        return self.setdefault(key, len(self))


def purse(rules: Game) -> int | None:
    """The credits at the start: enough to pay for the dearest ability a few times.

    None if nothing turns on them.
    """
    abilities = rules.all_abilities
    reads = [one.reads for one in abilities] + ([rules.lose_when.names] if rules.lose_when else [])
    prices = [dict(one.cost).get(CREDITS, 0) for one in abilities]
    matters = any(prices) or any(CREDITS in names for names in reads)
    return _PURCHASES * max([0, *prices]) if matters else None


class Stock:
    """A state is a row of whole numbers, and a change is a row to add to it.

    `aids` are the crew's limited abilities.
    """

    def __init__(self, rules: Game, seats: int, aids: Sequence[Aid]) -> None:
        self.rules = rules
        bounds: list[tuple[int, int, int]] = []
        self.columns: dict[str, list[int]] = {}
        """By resource: the column that each seat reads and pays from."""
        for name, one in rules.resources.items():
            own = np.arange(seats) * one.each + len(bounds)
            self.columns[identifier(name)] = own.tolist()
            most = _UNBOUNDED if one.max is None else one.max
            bounds += [(one.start, one.min, most)] * (seats if one.each else 1)
        self._counts_credits = (funds := purse(rules)) is not None
        self.columns[CREDITS] = [len(bounds)] * seats
        bounds.append((funds, -1, _UNBOUNDED) if funds is not None else (0, 0, 0))
        self._uses = {}
        for aid in aids:
            if aid.ability.uses is not None:
                self._uses[aid] = len(bounds)
                bounds.append((aid.ability.uses, 0, aid.ability.uses))
        self.start, self._low, self._high = np.array(bounds).T
        self.least = self._low.copy()
        """What a payment must leave."""
        self.least[self.columns[CREDITS]] = 0

        payments = Listing({self.change((), 0): FREE})
        self.boosts = [FREE, *(payments[self.payment(a)] for a in aids if not a.ability.reroll)]
        """The payment for spending nothing before a roll, and then for each ability."""
        self.rerolls = [payments[self.payment(aid)] for aid in aids if aid.ability.reroll]
        self.payments = np.array(list(payments))
        self.at_first = Reach(self, self.start[None], self.start[None], self.start[None])

    def change(self, amounts: Iterable[tuple[str, int]], seat: int) -> Change:
        row = [0] * len(self.start)
        for name, amount in amounts:
            if name != CREDITS or self._counts_credits:
                row[self.columns[identifier(name)][seat]] += amount
        return tuple(row)

    def payment(self, aid: Aid) -> Change:
        row = list(self.change(((name, -n) for name, n in aid.ability.cost), aid.owner))
        if aid in self._uses:
            row[self._uses[aid]] = -1
        return tuple(row)

    def moved(self, states: Array, changes: Array | Change) -> Array:
        return np.clip(states + changes, self._low, self._high)

    def can_pay(self, states: Array, payments: Array) -> Array:
        return (states + payments >= self.least).all(axis=-1)

    def supplies(self, states: Any, seat: int) -> dict[str, Any]:
        """As one member's abilities read them. `states` is indexed by column."""
        return {name: states[columns[seat]] for name, columns in self.columns.items()}

    def scope(self, states: Any) -> Mapping[str, Any]:
        """As any other formula reads them. `states` is indexed by column."""
        scope = self.supplies(states, 0)
        for name, resource in self.rules.resources.items():
            if resource.each:
                scope[identifier(name)] = Pool.of(
                    [states[c] for c in self.columns[identifier(name)]]
                )
        return scope

    def is_lost(self, states: Array) -> Array:
        lost = states[:, self.columns[CREDITS][0]] < 0
        if self.rules.lose_when:
            with at(f"{self.rules.origin}: lose_when"):
                lost = lost | self.rules.lose_when.holds(self.scope(states.T))
        return lost

    def not_doomed(self, states: Array, changes: Array) -> Array:
        """Leaves out those that are lost, if no reroll's cost and no change can mend that."""
        is_doomed = self.is_lost(states)
        lost, rerolls = states[is_doomed], self.payments[[FREE, *self.rerolls], None, None]
        if len(lost):
            ends = self.moved(self.moved(lost, rerolls), changes).reshape(-1, len(self.start))
            is_doomed[is_doomed.copy()] = self.is_lost(ends).reshape(-1, len(lost)).all(axis=0)
        return states[~is_doomed]


shared_stock = lru_cache(maxsize=256)(Stock)
"""Crews with the same limited abilities in the same seats also share its `Reach`."""


@dataclass(eq=False)
class Reach:
    """The states that a stock can be in within some number of events, as places on a track.

    One more place is nowhere, from which nothing leads back.
    """

    stock: Stock
    states: Array
    """Some are only passed through, on the way to an event's end."""
    begun: Array
    """The first of them: those that an event can begin in."""
    fresh: Array
    """Those of these that took every one of the events to reach."""

    def __post_init__(self) -> None:
        self._further: dict[frozenset[Change], Reach] = {}
        self._changed: dict[Change, Array] = {}

    def further(self, changes: frozenset[Change]) -> "Reach":
        """With one event more, whose outcomes may make these changes."""
        if changes not in self._further:
            stock, passed = self.stock, [self.fresh]
            for payments in (stock.boosts, [FREE, *stock.rerolls]):
                rows, states = stock.payments[payments, None], passed[-1]
                passed.append(_unique(stock.moved(states, rows)[stock.can_pay(states, rows)]))
            steps = np.array(sorted(changes))[:, None]
            ends = _unique(*stock.moved(passed[-1], steps))
            begun = _unique(self.begun, ends[~stock.is_lost(ends)])
            states = _unique(begun, self.states, *(stock.not_doomed(one, steps) for one in passed))
            self._further[changes] = Reach(stock, states, begun, begun[len(self.begun) :])
        return self._further[changes]

    @cached_property
    def paid(self) -> Array:
        """Where each payment leads from each place: nowhere, if it cannot be made."""
        stock, rows = self.stock, self.stock.payments[:, None]
        places = self._places(stock.moved(self.states, rows))
        places[:, :-1][~stock.can_pay(self.states, rows)] = len(self.states)
        return places

    def changed(self, change: Change) -> Array:
        if change not in self._changed:
            (self._changed[change],) = self._places(self.stock.moved(self.states, change)[None])
        return self._changed[change]

    def _places(self, wanted: Array) -> Array:
        nowhere = len(self.states)
        some, kinds = distinct(list(np.concatenate([self.states, *wanted]).T))
        places = np.full(len(some), nowhere)
        places[kinds[:nowhere]] = range(nowhere)
        found = places[kinds[nowhere:]].reshape(len(wanted), -1)
        return np.column_stack([found, np.full(len(found), nowhere)])


def _unique(*tables: Array) -> Array:
    """Their distinct rows, in the order that they first come."""
    rows = np.concatenate(tables)
    return rows[np.sort(np.unique(distinct(list(rows.T))[1], return_index=True)[1])]
