"""A floor under the chance to win the generated adventure, where it is past exact reach.

Each column of the stock is solved as if it were the only one. That puts a price on every payment
and effect, and runs are simulated that decide by those prices. Every crew meets the same lots.
"""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np

from teladi_sim.adventure.methods import picked
from teladi_sim.adventure.rounds import CLOSED, played_out, product
from teladi_sim.balance.strength.generated.best_play import as_round, harm
from teladi_sim.balance.strength.generated.moves import Moves, Tables
from teladi_sim.balance.strength.generated.stock import FREE, Change, Stock
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.sampling import DEFAULT_SEED, stream

RUNS = 4_000

_MOST_LEVELS = 24  # of one column
_HOPELESS = 1e-12  # for a chance of 0, so that it can be divided by
_NUMBER, _LEFT, _STOCK = 0, 1, slice(2, None)  # a run's columns


def in_thrifty_play(moves: Moves, events: int, track: float) -> float:
    """With a fraction, runs start on the whole track above or below, as often as makes it so."""
    stock, numbers = moves.stock, np.arange(RUNS)
    moves.offsets(stock.start[None])
    apart = _Apart(stock, moves.tables().changes, events)
    event = as_round(moves, math.ceil(track), apart.begun, apart.paid, apart.changed)
    ahead = [~event.is_over, *islice(event.backwards(~event.is_over), events - 1)]
    lots = stream(DEFAULT_SEED, "play").random((events, 5, RUNS))
    rounds = (
        _Event(moves, apart, np.maximum(wins, _HOPELESS), some).play
        for wins, some in zip(reversed(ahead), lots, strict=True)
    )
    left = np.ceil(track - numbers / RUNS).astype(int)
    runs = np.column_stack([numbers, left, np.tile(stock.start, (RUNS, 1))])
    ended = played_out(runs[left > 0], rounds, lambda runs: runs[:, _LEFT] == 0)
    return int(np.count_nonzero(ended[:, _LEFT])) / RUNS


class _Apart:
    """The states in which just one column has moved from its start, and only it can be spent.

    Before them comes the start, with nothing to spend.
    """

    def __init__(self, stock: Stock, changes: Array, events: int) -> None:
        steps = np.concatenate([stock.payments, changes])
        furthest = 3 * events * np.array([steps.min(axis=0), steps.max(axis=0)])
        self._low, high = stock.moved(stock.start, furthest)
        unit = np.gcd.reduce(steps).clip(1)
        self._stride = unit * (1 + (high - self._low) // (unit * _MOST_LEVELS))
        levels = list(map(np.arange, self._low, high + 1, self._stride))
        self._counts = np.array(list(map(len, levels)))
        self._columns = np.repeat(range(len(levels)), self._counts)
        self._amounts = np.concatenate(levels)

        is_moved = self._columns[:, None] == range(len(levels))
        states = np.where(is_moved, self._amounts[:, None], stock.start)
        self._is_lost = stock.is_lost(states)
        states[self._is_lost] = (
            stock.start
        )  # never played from, so no formula need make sense there
        self.begun = np.vstack([stock.start, states])
        self.paid = np.array([self.changed(payment) for payment in stock.payments])
        for places, payment in zip(self.paid[FREE + 1 :], stock.payments[FREE + 1 :], strict=True):
            can = stock.can_pay(states, payment) & (payment[self._columns] != 0)
            places[:-1][~np.append(False, can)] = len(self.begun)

    def changed(self, change: Change) -> Array:
        places = self.nearest(self._columns, self._amounts + np.take(change, self._columns))
        return np.concatenate([[0], places, [len(self.begun)]])

    def nearest(self, columns: Array, amounts: Array) -> Array:
        """The place of each amount in its column."""
        levels = np.rint((amounts - self._low[columns]) / self._stride[columns]).astype(int)
        rows = self._columns.searchsorted(columns) + levels.clip(0, self._counts[columns] - 1)
        return np.where(self._is_lost[rows], len(self.begun), 1 + rows)


@dataclass(eq=False)
class _Event:
    moves: Moves
    apart: _Apart
    wins: Array
    """The chance once this event is over, by place and what is left of the track."""
    lots: Array

    def play(self, runs: Array) -> Array:
        moves, stock, each = self.moves, self.moves.stock, np.arange(len(runs))
        states, left, lots = runs[:, _STOCK], runs[:, _LEFT], self.lots[:, runs[:, _NUMBER]]
        event, offsets = picked(moves.weights[None], 0, lots[0]), moves.offsets(states)
        tables = moves.tables()
        tries = tables.tries[event + offsets[each, moves.demand_of[event]]]

        payments = stock.payments[stock.boosts]
        taken = self._hopes(tables, states, left, payments, tries[..., 0])[0].argmax(axis=1)
        states, tries = stock.moved(states, payments[taken]), tries[each, taken]
        result = picked(tables.rolls, tries[:, 0], lots[1])
        if stock.rerolls:
            payments = stock.payments[[FREE, *stock.rerolls]]
            hopes, by_result = self._hopes(tables, states, left, payments, tries)
            hopes[:, 0] = by_result[each, 0, result]  # the first try is now a known result
            taken = hopes.argmax(axis=1)
            states = stock.moved(states, payments[taken])
            result = np.where(taken, picked(tables.rolls, tries[each, taken], lots[2]), result)

        states = stock.moved(states, tables.changes[picked(tables.effects, result, lots[3])])
        left = left - np.floor(1 - tables.worths[result] + lots[4]).astype(int)
        left = left.clip(0, self.wins.shape[1]) * ~stock.is_lost(states)
        return np.column_stack([runs[:, _NUMBER], left, states])

    def _hopes(
        self, tables: Tables, states: Array, left: Array, payments: Array, rolls: Array
    ) -> tuple[Array, Array]:
        """Rough chances to win by run and payment: before its roll, and after each result."""
        steps = np.concatenate(payments[:, None] + tables.changes)
        kept = self._kept(states, left, steps).reshape(-1, len(tables.changes))
        after_harm = (harm(tables.worths, self.wins.shape[1]) @ self.wins[0]).T[left - 1]
        by_result = product(kept, tables.effects.T).reshape(*rolls.shape, -1) * after_harm[:, None]
        is_open = self.moves.stock.can_pay(states[:, None], payments) & (rolls != CLOSED)
        hopes = np.einsum("rpo,rpo->rp", tables.rolls[rolls], by_result)
        return np.where(is_open, hopes, -1), by_result

    def _kept(self, states: Array, left: Array, steps: Array) -> Array:
        """The share of its chance that each run keeps after each step: a factor for each column."""
        rows, columns = steps.nonzero()
        pairs, which = np.unique([columns, steps[rows, columns]], axis=1, return_inverse=True)
        (columns, amounts), is_part = pairs, np.zeros((pairs.shape[1], len(steps)))
        is_part[which.ravel(), rows] = 1
        before, after = (
            np.log(self.wins)[self.apart.nearest(columns, held), left[:, None] - 1]
            for held in (states[:, columns], states[:, columns] + amounts)
        )
        return np.exp(product(after - before, is_part))
