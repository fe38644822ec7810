"""What one crew can do in the generated adventure, in a game with resources or limited abilities.

An event is a demand, whoever it falls on, and a difficulty. The crew picks what to spend on it,
and once it has seen the result, whether to reroll.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.index import distinct
from teladi_sim.adventure.rounds import CLOSED
from teladi_sim.balance.strength.generated.rolls import NO_EFFECT, Falls, Rolls, read_by_effects
from teladi_sim.balance.strength.generated.stock import shared_stock
from teladi_sim.balance.strength.search.check_demand import CheckDemand
from teladi_sim.balance.strength.search.demands import Demand, Supplies
from teladi_sim.balance.strength.search.roster import Crew
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Scope
from teladi_sim.game.attempt import Aid, owners_scope

_Spent: TypeAlias = tuple[Aid, ...]


class Tables(NamedTuple):
    tries: Array
    """Rolls, by event, what is spent before, and try: the first, and then each reroll."""
    rolls: Array
    """Chances, by roll and result."""
    worths: Array
    """By result."""
    effects: Array
    """Chances, by result and change."""
    changes: Array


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
        self._rerolls: list[_Spent] = [(aid,) for aid in limited if aid.ability.reroll]
        self.stock = shared_stock(roster.rules, len(crew), limited)
        held = self.stock.columns
        read = frozenset().union(*map(read_by_effects, roster.rules.every_check.values()))
        self.read_by_effects = [sorted({*held[name]}) for name in sorted(read & held.keys())]
        """For each resource that they read, its columns."""
        reading = [aid for aid in owned if aid.ability.reads & held.keys()]
        self._readers = [[aid for aid in reading if one.bears(aid.ability)] for one in demands]

        weights = [one.weight * self._shares(one) for one in demands]
        self.weights = np.concatenate(weights)
        """How likely each event is."""
        self.demand_of = np.repeat(range(len(demands)), list(map(len, weights)))
        """By event."""
        self.rolls = Rolls(self.stock)
        self._tries: list[Array] = []
        self._rows = 0
        self._offsets: dict[Hashable, int] = {}

    def offsets(self, states: Array) -> Array:
        """By state and demand, what to add to an event's number for its row of `Tables.tries`."""
        offsets = np.empty((len(states), len(self.demands)), int)
        for number, readers in enumerate(self._readers):
            if readers or self.read_by_effects:
                views = self._views(self.demands[number], readers, states)
                some, alike = distinct(list(views.view(np.int64).T))
                known = [self._offset(number, views[n].tobytes(), states[n]) for n in some]
                offsets[:, number] = np.take(known, alike)
            else:
                offsets[:, number] = self._offset(number, b"", states[0])
        return offsets

    def tables(self) -> Tables:
        """For the states that `offsets` has been asked about."""
        changes = np.array(list(self.rolls.changes))
        return Tables(np.concatenate(self._tries), *self.rolls.tables(), changes)

    def _shares(self, demand: Demand) -> Array:
        if not isinstance(demand, CheckDemand):
            return np.ones(1)
        return np.outer([chance for chance, _ in demand.falls_on(self.crew)], demand.spread).ravel()

    def _offset(self, number: int, view: bytes, state: Array) -> int:
        if (number, view) not in self._offsets:
            self._offsets[number, view] = self._rows - int(self.demand_of.searchsorted(number))
            self._tries.append(self._tries_of(self.demands[number], state.tolist()))
            self._rows += len(self._tries[-1])
        return self._offsets[number, view]

    def _views(self, demand: Demand, readers: list[Aid], states: Array) -> Array:
        """All that a demand makes of each state."""
        columns = [np.zeros(len(states)), *(states[:, n] for n in chain(*self.read_by_effects))]
        for aid in readers:
            applies, bonus, tries = aid.ability.boost(self._scope(demand, aid, states.T))
            columns += [applies, bonus.as_float(), tries]
        return np.stack(np.broadcast_arrays(*columns), axis=1)

    def _scope(self, demand: Demand, aid: Aid, states: Any) -> Scope:
        owner = self.roster.character(self.crew[aid.owner])
        return owners_scope(owner, demand.stat, self.stock.supplies(states, aid.owner))

    def _tries_of(self, demand: Demand, state: list[int]) -> Array:
        """Its rows of `Tables.tries`: by whoever it falls on, and then by difficulty."""
        supplies = [self.stock.supplies(state, seat) for seat in range(len(self.crew))]
        shape = len(self._boosts), 1 + len(self._rerolls)
        if not isinstance(demand, CheckDemand):
            results = tuple((worth, NO_EFFECT) for worth in demand.worths.tolist())
            falls = Falls(results, demand.chances(self.crew, None, supplies))
            tries = np.full((1, *shape), CLOSED)
            tries[:, 0, 0] = self.rolls.numbers(falls, 0)
            return tries

        tries = np.full((len(self.crew), len(demand.spread), *shape), CLOSED)
        ranks = np.full(tries.shape[:-1], -1.0)
        rerolls = list(self._open(demand, state, self._rerolls))
        for option, spent, helped in self._open(demand, state, self._boosts):
            for seat in helped:
                roll = partial(self._roll, demand, state, supplies, seat)
                ranks[seat, :, option], first = roll(spent)
                tries[seat, :, option, 0] = first
                for number, (aid,), theirs in rerolls:
                    if seat in theirs:
                        again = first if self._only_rerolls(aid) else roll((aid, *spent))[1]
                        tries[seat, :, option, 1 + number] = again
        groups = [np.array(group) for _, group in demand.falls_on(self.crew)]
        rollers = np.array([group[ranks[group].argmax(axis=0)] for group in groups])
        return tries[rollers, *np.indices(ranks.shape[1:])].reshape(-1, *shape)

    def _open(
        self, demand: Demand, state: list[int], options: list[_Spent]
    ) -> Iterator[tuple[int, _Spent, Sequence[int]]]:
        """The options that apply here, each with its number and the seats that it can help."""
        for number, spent in enumerate(options):
            seats: Sequence[int] = range(len(self.crew))
            for aid in spent:
                applies = demand.bears(ability := aid.ability) and (
                    not ability.when or ability.boost(self._scope(demand, aid, state)).applies
                )
                seats = list(filter(aid.helps, seats)) if applies else []
            if seats:
                yield number, spent, seats

    def _only_rerolls(self, aid: Aid) -> bool:
        ability = aid.ability
        return not (ability.bonus or ability.tries or ability.dice or self.read_by_effects)

    def _roll(
        self, demand: CheckDemand, state: list[int], supplies: Supplies, seat: int, spent: _Spent
    ) -> tuple[Array, Array]:
        """By difficulty: how this member ranks as its roller, and their roll."""
        stock, odds = self.stock, demand.odds_of(seat, self.crew, supplies, spent)
        if spent and self.read_by_effects:  # which they do once costs are paid
            paid = np.sum([stock.payment(aid) for aid in spent], axis=0, dtype=int)
            state = stock.moved(np.array(state), paid).tolist()
        # Crews of one search share most of their odds, so the demand keeps these.
        # Effects read what each member has as a pool, in which the order means nothing.
        key = id(odds), *(tuple(sorted(state[n] for n in pool)) for pool in self.read_by_effects)
        if key not in demand.falls:
            demand.falls.setdefault(key, Falls.of(demand, odds, stock.scope(state)))
        return odds.table[0, 0], self.rolls.numbers(demand.falls[key], seat)
