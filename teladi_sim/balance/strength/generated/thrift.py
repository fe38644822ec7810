"""A floor under the chance to win the generated adventure, where it is past exact reach.

The crew spends an ability when it adds enough to a check's mean worth: the scarcer, the more. A
few degrees of thrift are tried, and every crew meets the same random numbers.
"""

from functools import partial

import numpy as np

from teladi_sim.adventure.index import distinct
from teladi_sim.adventure.rounds import played_out
from teladi_sim.balance.strength.generated.moves import Moves
from teladi_sim.balance.strength.generated.stock import FREE, Stock
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.sampling import DEFAULT_SEED, stream

RUNS = 4_000

_THRIFTS = np.array([0.15, 0.4, 0.8, 1e12])  # what the scarcest ability must add to be spent
_TRIAL_RUNS = 500  # of each, to pick one by
_NUMBER, _LEFT, _STOCK = 0, slice(1, 3), slice(3, None)  # a run's columns


def in_thrifty_play(moves: Moves, events: int, track: int) -> Array:
    """As `in_best_play` gives it, but only from the two longest tracks."""
    thrift = _THRIFTS[0]
    if len(moves.stock.payments) > 1:
        tried = _won(moves, events, track, _THRIFTS.repeat(_TRIAL_RUNS), "trial")
        thrift = _THRIFTS[tried.reshape(len(_THRIFTS), -1).mean(axis=1).argmax()]
    return _won(moves, events, track, np.full(RUNS, thrift), "play").mean(axis=0)


def _won(moves: Moves, events: int, track: int, thrifts: Array, key: str) -> Array:
    """Whether each run is won, from each of the two starts."""
    start = np.tile([0, track - 1, track, *moves.stock.start], (len(thrifts), 1))
    start[:, _NUMBER] = range(len(start))
    lots = stream(DEFAULT_SEED, key).random((events, 5, len(start)))
    rounds = (partial(_event, moves, track, thrifts, events - n, lots[n]) for n in range(events))
    runs = played_out(start, rounds, lambda runs: runs[:, _LEFT][:, 1] == 0)
    return runs[runs[:, _NUMBER].argsort(), _LEFT] > 0


def _event(
    moves: Moves, track: int, thrifts: Array, to_come: int, lots: Array, runs: Array
) -> Array:
    stock, states, each = moves.stock, runs[:, _STOCK], np.arange(len(runs))
    thrifts, lots = thrifts[runs[:, _NUMBER], None], lots[:, runs[:, _NUMBER]]
    event = _drawn(moves.weights[None], 0, lots[0])
    offsets = moves.offsets(states)
    tries, rolls, worths, effects = moves.tables()
    tries = tries[event + offsets[each % len(offsets), moves.demand_of[event]]]
    means = np.append(rolls @ worths, -np.inf)  # the last is for CLOSED

    hopes = means[tries[..., 0]] - thrifts * _scarcity(stock, states, to_come)[:, stock.boosts]
    taken = hopes.argmax(axis=1)
    states, tries = stock.moved(states, stock.payments[stock.boosts][taken]), tries[each, taken]
    result = _drawn(rolls, tries[:, 0], lots[1])
    if stock.rerolls:
        hopes = means[tries[:, 1:]] - thrifts * _scarcity(stock, states, to_come)[:, stock.rerolls]
        taken, again = hopes.argmax(axis=1), hopes.max(axis=1) > worths[result]
        states = stock.moved(states, stock.payments[stock.rerolls][taken] * again[:, None])
        result[again] = _drawn(rolls, tries[each, 1 + taken][again], lots[2, again])
    states = stock.moved(states, np.array(list(moves.changes))[_drawn(effects, result, lots[3])])
    harm, left = np.floor(1 - worths[result] + lots[4]).astype(int)[:, None], runs[:, _LEFT]
    left = np.clip(left - harm, 0, track) * (left > 0) * ~stock.is_lost(states)[:, None]
    return np.column_stack([runs[:, _NUMBER], left, states])


def _scarcity(stock: Stock, states: Array, to_come: int) -> Array:
    """By state and payment: near 0 if it could be made in every event to come, and at most 1.

    It is infinite for one that cannot be made, or that would lose the game.
    """
    firsts, which = distinct(list(states.T))
    some, costs = states[firsts, None], -stock.payments
    times = np.where(costs > 0, (some - stock.least) // costs.clip(1), to_come).min(axis=-1)
    is_lost = stock.is_lost(np.concatenate(stock.moved(some, -costs))).reshape(times.shape)
    scarcity = np.where((times > 0) & ~is_lost, (1 - times / to_come).clip(1e-9), np.inf)
    scarcity[:, FREE] = 0
    return scarcity[which]


def _drawn(chances: Array, rows: Array | int, lots: Array) -> Array:
    """A column for each of these rows."""
    bounds = chances.cumsum(axis=1)
    bounds = bounds / bounds[:, -1:] + np.arange(len(chances))[:, None]
    return np.searchsorted(bounds.ravel(), rows + lots, "right") - rows * chances.shape[1]
