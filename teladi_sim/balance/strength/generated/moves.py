"""What one crew can do in the generated adventure, in a game with resources or limited abilities.

An event is a demand, whoever it falls on, and a difficulty. The crew picks what to spend on it,
and once it has seen the result, whether to reroll.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.index import distinct
from teladi_sim.adventure.rounds import CLOSED
from teladi_sim.balance.strength.generated.stock import Change, Listing, shared_stock
from teladi_sim.balance.strength.search.check_demand import CheckDemand, Odds
from teladi_sim.balance.strength.search.demands import Demand
from teladi_sim.balance.strength.search.roster import Crew
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Scope
from teladi_sim.game.attempt import Aid, Attempt, owners_scope
from teladi_sim.game.check import Check, Outcome
from teladi_sim.inputs.errors import at

Amounts: TypeAlias = tuple[tuple[float, tuple[tuple[str, int], ...]], ...]
"""Each thing that an outcome's effect may come to, after its chance."""
_NO_EFFECT: Amounts = ((1, ()),)


class Tables(NamedTuple):
    tries: Array
    """Rolls, by event, what is spent before, and try: the first, and then each reroll."""
    rolls: Array
    """Chances, by roll and result. A result is what the crew sees, and the best come first."""
    worths: Array
    """By result."""
    effects: Array
    """Chances, by result and change."""
    changes: Array


@dataclass(eq=False)
class _Falls:
    """How one member's roll can go."""

    results: tuple[tuple[float, Amounts], ...]
    """Each is a worth and an effect."""
    chances: Array
    """By difficulty and result."""

    @cached_property
    def has_effects(self) -> bool:
        return any(amounts != _NO_EFFECT for _, amounts in self.results)


class Moves:
    """Abilities and effects may read the state. An event is listed once for each view of it."""

    def __init__(self, demands: Sequence[Demand], crew: Crew) -> None:
        self.demands, self.crew = demands, crew
        self.roster = roster = demands[0].roster
        owned = [Aid(n, one) for n, m in enumerate(crew) for one in roster.abilities[m.build]]
        checks = [demand for demand in demands if isinstance(demand, CheckDemand)]
        limited = tuple(
            aid
            for aid in owned
            if aid.ability.is_decision and any(one.bears(aid.ability) for one in checks)
        )
        self._boosts = [(), *((aid,) for aid in limited if not aid.ability.reroll)]
        self._rerolls = [aid for aid in limited if aid.ability.reroll]
        self.stock = shared_stock(roster.rules, len(crew), limited)
        held = self.stock.columns
        read = frozenset().union(*map(_read_by_effects, roster.rules.every_check.values()))
        self._read_by_effects = sorted({c for name in read & held.keys() for c in held[name]})
        reading = [aid for aid in owned if aid.ability.reads & held.keys()]
        self._readers = [[aid for aid in reading if one.bears(aid.ability)] for one in demands]

        weights = [one.weight * self._shares(one) for one in demands]
        self.weights = np.concatenate(weights)
        """How likely each event is."""
        self.demand_of = np.repeat(range(len(demands)), list(map(len, weights)))
        """By event."""
        self.changes: Listing[Change] = Listing({self.stock.change((), 0): 0})
        self._results: Listing[tuple[float, tuple[tuple[float, int], ...]]] = Listing()
        self._tries: list[Array] = []
        self._offsets: dict[Hashable, int] = {}
        self._numbered: dict[tuple[_Falls, int], int] = {}
        self._rolls = 0
        self._seen: dict[Hashable, list[int]] = {}

    def offsets(self, states: Array) -> Array:
        """By state and demand, what to add to an event's number for its row of `Tables.tries`."""
        offsets = np.empty((len(states), len(self.demands)), int)
        for number, readers in enumerate(self._readers):
            if readers or self._read_by_effects:
                views = self._views(self.demands[number], readers, states)
                some, alike = distinct(list(views.view(np.int64).T))
                known = [self._offset(number, views[n].tobytes(), states[n]) for n in some]
                offsets[:, number] = np.take(known, alike)
            else:
                offsets[:, number] = self._offset(number, b"", states[0])
        return offsets

    def tables(self) -> Tables:
        """For the states that `offsets` has been asked about."""
        worths = np.array([worth for worth, _ in self._results])
        effects = np.zeros((len(worths), len(self.changes)))
        for row, (_, spread) in zip(effects, self._results, strict=True):
            for chance, change in spread:
                row[change] += chance
        order = np.argsort(-worths, kind="stable")
        placed = np.eye(len(order))[:, order]
        rolls = np.concatenate(
            [one.chances @ placed[self._seen[one.results, n]] for one, n in self._numbered]
        )
        tries, changes = np.concatenate(self._tries), np.array(list(self.changes))
        return Tables(tries, rolls, worths[order], effects[order], changes)

    def _shares(self, demand: Demand) -> Array:
        if not isinstance(demand, CheckDemand):
            return np.ones(1)
        return np.outer([chance for chance, _ in demand.falls_on(self.crew)], demand.spread).ravel()

    def _offset(self, number: int, view: bytes, state: Array) -> int:
        if (number, view) not in self._offsets:
            first = int(self.demand_of.searchsorted(number))
            self._offsets[number, view] = sum(map(len, self._tries)) - first
            self._tries.append(self._tries_of(self.demands[number], state.tolist()))
        return self._offsets[number, view]

    def _views(self, demand: Demand, readers: list[Aid], states: Array) -> Array:
        """All that a demand makes of each state."""
        columns = [np.zeros(len(states)), *states.T[self._read_by_effects]]
        for aid in readers:
            applies, bonus, tries = aid.ability.boost(self._scope(demand, aid, states.T))
            columns += [applies, bonus.as_float(), tries]
        return np.stack(np.broadcast_arrays(*columns), axis=1)

    def _scope(self, demand: Demand, aid: Aid, states: Any) -> Scope:
        owner = self.roster.character(self.crew[aid.owner])
        return owners_scope(owner, demand.stat, self.stock.supplies(states, aid.owner))

    def _tries_of(self, demand: Demand, state: list[int]) -> Array:
        seats, shape = range(len(self.crew)), (len(self._boosts), 1 + len(self._rerolls))
        supplies = [self.stock.supplies(state, seat) for seat in seats]
        if not isinstance(demand, CheckDemand):
            results = tuple((worth, _NO_EFFECT) for worth in demand.worths.tolist())
            falls = _Falls(results, demand.chances(self.crew, None, supplies))
            tries = np.full((1, *shape), CLOSED)
            tries[:, 0, 0] = self._number(falls, 0)
            return tries

        def is_open(aid: Aid) -> bool:
            ability = aid.ability
            return demand.bears(ability) and (
                not ability.when or bool(ability.boost(self._scope(demand, aid, state)).applies)
            )

        def roll(seat: int, spent: tuple[Aid, ...], paid: list[int]) -> tuple[Array, Array]:
            odds = demand.odds_of(seat, self.crew, supplies, spent)
            return odds.table[0, 0], self._rolls_of(demand, odds, seat, state, paid)

        rerolls = [(n, aid) for n, aid in enumerate(self._rerolls) if is_open(aid)]
        ranks = np.full((len(seats), len(demand.spread), shape[0]), -1.0)
        tries = np.full((len(seats), len(demand.spread), *shape), CLOSED)
        for option, spent in enumerate(self._boosts):
            paid = [self.stock.boosts[option]]
            for seat in seats if all(map(is_open, spent)) else ():
                if all(aid.helps(seat) for aid in spent):
                    ranks[seat, :, option], first = roll(seat, spent, paid)
                    tries[seat, :, option, 0] = first
                    for n, aid in (pair for pair in rerolls if pair[1].helps(seat)):
                        is_alike = _only_rerolls(aid) and not self._read_by_effects
                        tries[seat, :, option, 1 + n] = (
                            first
                            if is_alike
                            else roll(seat, (aid, *spent), [self.stock.rerolls[n], *paid])[1]
                        )
        groups = [group for _, group in demand.falls_on(self.crew)]
        rollers = np.array([np.take(group, ranks[group].argmax(axis=0)) for group in groups])
        return tries[rollers, *np.indices(ranks.shape[1:])].reshape(-1, *shape)

    def _rolls_of(
        self, demand: CheckDemand, odds: Odds, seat: int, state: list[int], paid: list[int]
    ) -> Array:
        """By difficulty. Effects read the resources once costs are paid."""
        stock, read, left = self.stock, self._read_by_effects, self.stock.start.tolist()
        if read:
            left = stock.moved(np.array(state), stock.payments[paid].sum(axis=0)).tolist()
        # Crews of one search share most of their odds, so the demand keeps these.
        if (key := (id(odds), *(left[column] for column in read))) not in demand.falls:
            demand.falls.setdefault(key, _falls(demand, odds, stock.scope(left)))
        return self._number(demand.falls[key], seat)

    def _number(self, falls: _Falls, seat: int) -> Array:
        """Rolls that have no effect are the same whoever makes them."""
        roller = seat if falls.has_effects else 0
        if (falls, roller) not in self._numbered:
            self._numbered[falls, roller] = self._rolls
            self._rolls += len(falls.chances)
            if (falls.results, roller) not in self._seen:
                self._seen[falls.results, roller] = [
                    self._result(*r, roller) for r in falls.results
                ]
        return self._numbered[falls, roller] + np.arange(len(falls.chances))

    def _result(self, worth: float, amounts: Amounts, roller: int) -> int:
        effects = ((n, self.changes[self.stock.change(one, roller)]) for n, one in amounts)
        return self._results[worth, tuple(effects)]


def _only_rerolls(aid: Aid) -> bool:
    return not (aid.ability.bonus or aid.ability.tries or aid.ability.dice)


def _falls(demand: CheckDemand, odds: Odds, scope: Scope) -> _Falls:
    check, made, values = demand.check, odds.attempts[0], demand.among.values
    ways: Iterable[Iterable[tuple[float, int, Amounts]]]
    if not _read_by_effects(check) & {*check.readable}:
        effects = [_amounts(check, outcome, scope) for outcome in check.outcomes]
        rows = odds.table[1:, 0].T.tolist()
        ways = (zip(chances, range(len(effects)), effects, strict=True) for chances in rows)
    else:
        ways = (_told_apart(made, one, scope) for one in values)
    results: Listing[tuple[float, Amounts]] = Listing()
    found = [
        (row, results[demand.worths[outcome].item(), amounts], chance)
        for row, some in enumerate(ways)
        for chance, outcome, amounts in some
        if chance
    ]
    table = np.zeros((len(values), len(results)))
    for row, result, chance in found:
        table[row, result] += chance
    return _Falls(tuple(results), table.round(14))  # so that rolls which are alike are equal


def _told_apart(
    made: Attempt, difficulty: Fraction, scope: Scope
) -> list[tuple[float, int, Amounts]]:
    check = made.check
    readers = [amount.formula for outcome in check.outcomes for _, amount in outcome.effect]
    return [
        (chance, outcome, _amounts(check, check.outcomes[outcome], {**scope, **rolled}))
        for outcome, chance, rolled in check.falls(made.value, difficulty, made.tries, readers)
    ]


def _amounts(check: Check, outcome: Outcome, scope: Scope) -> Amounts:
    if not outcome.effect:
        return _NO_EFFECT
    with at(check.place):
        spreads = [
            [(np.asarray(chance).item(), (name, n.item())) for chance, n in amount.spread(scope)]
            for name, amount in outcome.effect
        ]
    return tuple(
        (math.prod(chance for chance, _ in parts), tuple(change for _, change in parts))
        for parts in product(*spreads)
    )


def _read_by_effects(check: Check) -> frozenset[str]:
    return frozenset().union(*(a.names for outcome in check.outcomes for _, a in outcome.effect))
